"""inspect_ai's model-graded scorer with its own prompt. The grader's is the only model call."""

import os
import tempfile

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig, ModelOutput, get_model
from inspect_ai.scorer import CORRECT, model_graded_qa
from inspect_ai.solver import Generate, Solver, TaskState, solver

from benchmarks.processes import serve


@solver
def recorded_text(texts: list[str]) -> Solver:
    async def solve(state: TaskState, _generate: Generate) -> TaskState:
        state.output = ModelOutput.from_content("recorded", texts[int(state.sample_id) - 1])
        return state

    return solve


def judge(url: str, model: str, in_flight: int, pairs: list[list[str]]) -> list[bool]:
    grader = get_model(
        f"openai-api/bench/{model}",
        base_url=url,
        api_key="none",
        config=GenerateConfig(max_connections=in_flight, max_retries=0),
        memoize=False,
    )
    task = Task(
        dataset=[Sample(input="Write a text.", target=description) for description, _ in pairs],
        solver=recorded_text([text for _, text in pairs]),
        scorer=model_graded_qa(model=grader),
    )
    with tempfile.TemporaryDirectory() as logs:
        (log,) = eval(
            task,
            model=grader,
            max_connections=in_flight,
            max_samples=in_flight,
            display="none",
            log_dir=logs,
            log_realtime=False,
            ctl_server=False,
        )
        if log.status != "success":
            raise RuntimeError(f"inspect_ai failed: {log.error and log.error.message}")
        return [s.scores["model_graded_qa"].value == CORRECT for s in log.samples]


if __name__ == "__main__":
    os.environ["XDG_DATA_HOME"] = tempfile.gettempdir()  # It keeps traces of every run there.
    serve(judge)
