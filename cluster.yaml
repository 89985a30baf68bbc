# An autoscaling cluster on AWS. See docs/cluster.md. This file passes Ray's validator and has never been launched.
cluster_name: ditrain
auth_mode: token
max_workers: 24
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-east-1
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    # No cores for work: every stage runs on workers, which start only when it asks for them.
    resources: {CPU: 0}
    node_config: &node
      InstanceType: m7i.2xlarge
      # Ubuntu 24.04 with NVIDIA's driver. Its Python is 3.12.
      ImageId: resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id
      # Make this profile first. It needs your bucket and, for the head, EC2 and iam:PassRole.
      IamInstanceProfile: {Name: ditrain}
      BlockDeviceMappings:
        - {DeviceName: /dev/sda1, Ebs: {VolumeSize: 200, VolumeType: gp3}}
  cpu:
    min_workers: 0
    max_workers: 16
    resources: {CPU: 16}
    node_config:
      <<: *node
      InstanceType: m7a.4xlarge
      InstanceMarketOptions: {MarketType: spot}
  gpu:
    min_workers: 0
    max_workers: 8
    resources: {CPU: 8, GPU: 1}
    node_config:
      <<: *node
      InstanceType: g6.2xlarge
      InstanceMarketOptions: {MarketType: spot}

# Nodes install the dependencies. The code itself arrives with each job.
file_mounts:
  ~/ditrain/constraints.txt: constraints.txt

setup_commands:
  - test -d ~/venv || (sudo apt-get update -q && sudo apt-get install -qy python3-venv && python3 -m venv ~/venv)
  - ~/venv/bin/pip install -q -r ~/ditrain/constraints.txt
  - grep -q venv/bin ~/.bashrc || sed -i '1i export PATH=$HOME/venv/bin:$PATH' ~/.bashrc
head_setup_commands: []
worker_setup_commands: []

head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled
    ray start --head --port=6379 --dashboard-host=127.0.0.1 --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379
