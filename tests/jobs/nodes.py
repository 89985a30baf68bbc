"""A Ray cluster of several nodes on this machine. It prints its address, and replaces its workers at each line."""

import os
import sys

from ray.cluster_utils import Cluster

SMALL = {"object_store_memory": 100 << 20}
cluster = Cluster(
    True, head_node_args={"num_cpus": 0, "include_dashboard": True, "dashboard_port": int(sys.argv[1]), **SMALL}
)
workers = [cluster.add_node(num_cpus=1, num_gpus=1, **SMALL) for _ in range(2)]
print(cluster.address, flush=True)
for _ in sys.stdin:
    for worker in workers:
        cluster.remove_node(worker, allow_graceful=False)
    workers = [cluster.add_node(num_cpus=1, num_gpus=1, **SMALL) for _ in workers]
    print("replaced", flush=True)
cluster.shutdown()
os._exit(0)
