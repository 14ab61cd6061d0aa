"""A real Ray cluster of two nodes that keeps to 127.0.0.1, for the benchmark and the tests."""

import os
import secrets
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

_ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or Ray swaps 127.0.0.1 for the outward address
    "RAY_worker_niceness": "0",  # the priority of the local workers that these are compared with
    "RAY_ENABLE_AUTO_CONNECT": "0",  # or a stray call starts a cluster without these settings
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "nowhere",  # not a URL, or Ray reports that reporting is off
}
_NODE = {"node_ip_address": "127.0.0.1", "num_cpus": 1}


@contextmanager
def two_nodes():
    """Start a head and a second node with one core each. Call this before importing Ray."""
    with tempfile.TemporaryDirectory(prefix="ray") as folder, patch.dict(os.environ, _ENVIRONMENT):
        os.environ.update(HOME=folder, RAY_TMPDIR=folder, RAY_AUTH_TOKEN=secrets.token_hex(32))
        # Without this file in its home, a head asks the clouds' metadata services where it is.
        Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
        import ray
        from ray._private.ray_constants import ENABLE_RAY_CLUSTER
        from ray.cluster_utils import Cluster

        assert not ENABLE_RAY_CLUSTER, "Ray was imported too early to keep to loopback."
        cluster = Cluster()
        try:
            cluster.add_node(**_NODE, include_dashboard=False, no_monitor=True)
            cluster.add_node(**_NODE)
            yield cluster
        finally:
            ray.shutdown()
            cluster.shutdown()
