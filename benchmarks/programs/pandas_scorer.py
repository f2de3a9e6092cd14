"""Reads an answer file with pandas and scores it with scikit-learn. The key is read beforehand."""

import time
from functools import cache

import pandas as pd
from sklearn.metrics import accuracy_score, roc_auc_score

from benchmarks.processes import serve


@cache
def public_key(path: str) -> pd.DataFrame:
    return pd.read_csv(path).query("split == 'public'")[["id", "answer"]]


def scored(key: str, entry: str, metric: str) -> dict[str, float]:
    truth, started = public_key(key), time.perf_counter()
    both = truth.merge(pd.read_csv(entry), on="id", suffixes=("", "_given"))
    if metric == "auc":
        value = roc_auc_score(both["answer"] == "yes", both["answer_given"])
    else:
        value = accuracy_score(both["answer"] == "yes", both["answer_given"] == "yes")
    return {"seconds": time.perf_counter() - started, "value": float(value)}


if __name__ == "__main__":
    serve(scored)
