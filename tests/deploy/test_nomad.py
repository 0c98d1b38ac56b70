from contextlib import closing

import pytest

from tests.support.cluster import Cluster
from tests.support.failover import Failover
from tests.support.processes import until


@pytest.mark.slow
def test_a_zone_outlives_its_machine_with_every_example(tmp_path, start):
    with closing(Cluster(tmp_path, start)) as cluster:
        site = Failover(cluster, tmp_path, start, machines=2)
        examples = site.get(site.first, "examples")
        assert examples
        cluster.pull_the_plug(site.first)
        second = until(lambda: site.answering("disc", cluster.machines.keys() - {site.first}), 120)
        assert site.get(second, "examples") == examples
