"""Time to serve the results, sentences and downloads of a simulated study of 1,500 judgements.

python -m benchmarks.results_page [--sentences 100]
"""

import argparse
import json
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx

from benchmarks.sites import Site, made_up_sentences

PASSWORD = "only-for-this-benchmark"
PAGES = [
    "results/",
    "sentences/",
    *(f"downloads/{each}/" for each in ("csv", "xlsx", "archive", "ranking-pdf")),
]
REPEATS = 9


def time_pages(client: httpx.Client, slug: str) -> None:
    client.get("/login/")
    form = {"username": "reader", "password": PASSWORD, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
    client.post("/login/", data=form)
    print("| Page | First request of a new server | Median after that |\n|---|---|---|")
    for page in PAGES:
        seconds = []
        for _ in range(1 + REPEATS):
            start = time.perf_counter()
            client.get(f"/studies/{slug}/{page}").raise_for_status()
            seconds.append(time.perf_counter() - start)
        print(f"| `{page}` | {seconds[0]:.2f} s | {median(seconds[1:]):.2f} s |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=100)
    sentences = parser.parse_args().sentences
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder))
        site.create(
            {
                "slug": "load",
                "sentences": {"file": "originals.txt", "sample": sentences},
                "systems": [{"name": name, "file": f"{name}.txt"} for name in "abc"],
            },
            {
                f"{name}.txt": made_up_sentences(2 * sentences, seed)
                for seed, name in enumerate([*"abc", "originals"])
            },
        )
        pilot = json.loads(site.run("simulate", "load", "--judges", f"perfect={sentences // 2}", "--json"))
        print(f"{pilot['counted']:,} judgements count.")
        site.run("user", "add", "reader", "--admin", "--password-stdin", input=PASSWORD)
        with (
            site.server("--processes", 1) as server,
            httpx.Client(base_url=server.url, timeout=300, trust_env=False) as client,
        ):
            time_pages(client, pilot["slug"])
