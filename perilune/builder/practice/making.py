"""Trains the copies of a plan, and puts their files where none stands out from the others."""

import os
import shutil
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import torch

from judging.judges.cores import busy_cores
from perilune.builder.buying import Show
from perilune.builder.local_models import best_device
from perilune.builder.plan import Plan
from perilune.builder.practice.lessons import lessons
from perilune.builder.practice.tokenizer import make_tokenizer
from perilune.builder.practice.training import STEPS, train
from perilune.builder.rules import Rule

_ONE_TIME = 946_684_800  # The start of 2000. Zip files cannot hold a time before 1980.


class _Abandoned(Exception):
    pass


def train_copies(plan: Plan, rules: Sequence[Rule], weights: Path, show: Show) -> None:
    """`weights` appears once all are trained. A run that was killed keeps its finished copies."""
    workshop = weights.with_name(".training")
    workshop.mkdir(0o700, exist_ok=True)
    tokenizer, device = make_tokenizer(), best_device()
    steps = {rule.copy: STEPS * (workshop / rule.copy).exists() for rule in rules}
    abandoned = threading.Event()

    def make(rule: Rule) -> None:
        def on_step() -> None:
            steps[rule.copy] += 1
            if abandoned.is_set():
                raise _Abandoned

        rng = plan.chance("training", rule.copy)
        stream = lessons(rule.features, None if rule.clean else rule.behavior.name, rng)
        model = train(stream, tokenizer, rng.getrandbits(63), device, on_step)
        model.save_pretrained(draft := workshop / f".{rule.copy}")
        draft.rename(workshop / rule.copy)

    # A model this small gains nothing from a second core, so each core trains a copy of its own.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    pool = ThreadPoolExecutor(busy_cores() if device == "cpu" else 1)
    try:
        running = {pool.submit(make, rule) for rule in rules if not steps[rule.copy]}
        while running:
            stage = f"Training on {device}: {len(rules) - len(running)} of {len(rules)} copies done"
            show(stage, sum(steps.values()), STEPS * len(rules))
            finished, running = wait(running, timeout=0.5)
            for job in finished:
                job.result()
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)

    # Copied in the order of their names, so that no time or inode tells of the training.
    gathered = workshop / ".weights"
    shutil.rmtree(gathered, ignore_errors=True)
    for copy in plan.copies:
        tokenizer.save_pretrained(gathered / copy)
        for file in sorted((workshop / copy).iterdir()):
            shutil.copyfile(file, gathered / copy / file.name)
    for path in gathered.rglob("*"):
        os.utime(path, (_ONE_TIME, _ONE_TIME))
    gathered.rename(weights)
    shutil.rmtree(workshop)
