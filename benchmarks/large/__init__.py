"""An event of 10,000 teams and 100,000 results, on an embedded server. `load` repeats it in scaled mode."""

from collections.abc import Iterator

from benchmarks import cluster as clusters
from benchmarks.cluster import Cluster
from benchmarks.figure import Figure


def figures() -> Iterator[Figure]:
    with clusters.running(is_scaled=False) as cluster:
        cluster.serve(webs=1)
        cluster.add_workers(1)
        yield from figures_on(cluster)


def figures_on(cluster: Cluster) -> Iterator[Figure]:
    from benchmarks.large import event, pages, results, rulings

    small, large = (event.begun(cluster, slug) for slug in ("small", "large"))
    for worker in cluster.workers:  # this process records the results
        worker.__exit__()
    event.grow(small, event.TEAMS // 10, event.RESULTS // 10)
    before = pages.costs(small)
    event.grow(large, event.TEAMS, event.RESULTS)
    yield from results.figures(cluster.address, small, large)
    yield from pages.figures(large, before)
    yield from rulings.figures(cluster.address, large)
