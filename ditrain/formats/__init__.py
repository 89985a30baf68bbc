"""Reading and writing documents. `reading` and `writing` choose the format; the rest are one format each."""
