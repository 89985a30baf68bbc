"""What all stages share: the Ray session, actor pools, training runs, stage folders and progress."""
