"""A benchmark's early-warning thresholds, their forecasts, and following them."""

from datetime import datetime
from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.permissions import IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response

from competition.models import Benchmark
from competition.selectors.benchmarks import listed_benchmark
from leaderboard.models import Threshold
from leaderboard.selectors.forecasts import follows, threshold_of, watch_of
from leaderboard.services.forecasts import forecast
from leaderboard.services.thresholds import add_threshold, remove_threshold, set_following
from perilune.api.endpoint import Endpoint
from perilune.api.paging import paged
from perilune.api.parsing import parsed
from perilune.api.schema import operation, reference
from perilune.console import inputs
from perilune.console import threshold_shapes as shapes
from perilune.outputs import time
from perilune.shapes import Page


@extend_schema_field({"type": "array", "items": reference(shapes.GivenForecast)})
class _Forecasts(serializers.ListField):
    """Its items go to the table reader, which names the row of each problem."""


class Forecasting(serializers.Serializer[Any]):
    forecasts = _Forecasts(help_text="Each probability is above 0 and below 1.")


class _OfABenchmark(Endpoint):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @cached_property
    def benchmark(self) -> Benchmark:
        return listed_benchmark(self.kwargs["benchmark"])

    def shown(self, threshold: Threshold) -> shapes.Threshold:
        watch = watch_of(self.request.user, threshold)
        return {
            "id": threshold.pk,
            "title": threshold.title,
            "goal": threshold.goal,
            "measure": threshold.measure or None,
            "value": threshold.value,
            "tasks": threshold.tasks,
            "crossed": time(threshold.crossed),
            "history": [
                {"published": time(datetime.fromisoformat(at)), "value": value, "round": round}
                for at, value, round in threshold.history
            ],
            "forecasts": [
                {
                    "date": one.day.isoformat(),
                    "forecasters": one.forecasters,
                    "pooled": one.pooled,
                    "own": one.own,
                    "happened": one.happened,
                    "brier": one.brier,
                }
                for one in watch.outlooks
            ],
            "forecasters": [
                {"username": one.username, "brier": one.brier, "dates": one.days}
                for one in watch.best
            ],
            "own_brier": watch.own_brier,
        }


class Thresholds(_OfABenchmark):
    @operation("list_thresholds", Page[shapes.Threshold])
    def get(self, request: Request, benchmark: str) -> Response:
        """List a benchmark's thresholds, with the best results so far and the forecasts"""
        return paged(request, self.benchmark.thresholds.all(), self.shown)

    @operation("add_threshold", shapes.Threshold, status=[201], body=inputs.SettingThreshold)
    def post(self, request: Request, benchmark: str) -> Response:
        """Set a threshold (the benchmark's keeper or a site admin)"""
        made = add_threshold(self.user, self.benchmark, **parsed(inputs.SettingThreshold, request))
        return Response(self.shown(made), status=201)


class OneThreshold(_OfABenchmark):
    @operation("read_threshold", shapes.Threshold)
    def get(self, request: Request, benchmark: str, threshold_id: int) -> Response:
        """Read a threshold"""
        return Response(self.shown(threshold_of(self.benchmark, threshold_id)))

    @operation("remove_threshold")
    def delete(self, request: Request, benchmark: str, threshold_id: int) -> Response:
        """Remove a threshold on which nobody else has made a forecast"""
        remove_threshold(self.user, self.benchmark, threshold_id)
        return Response(status=204)


class Forecast(_OfABenchmark):
    @operation("give_forecast", shapes.Threshold, body=Forecasting)
    def put(self, request: Request, benchmark: str, threshold_id: int) -> Response:
        """Give or revise your chance that a threshold is crossed by each of its dates

        Dates that you leave out keep what they had. Your username is shown with your Brier score.
        """
        given = parsed(Forecasting, request)
        return Response(self.shown(forecast(self.user, self.benchmark, threshold_id, **given)))


class Follow(_OfABenchmark):
    @operation("read_following", shapes.Following)
    def get(self, request: Request, benchmark: str) -> Response:
        """See whether you follow a benchmark"""
        return Response({"following": follows(self.user, self.benchmark)})

    @operation("follow_benchmark", shapes.Following)
    def put(self, request: Request, benchmark: str) -> Response:
        """Be told when one of its thresholds is crossed"""
        set_following(self.user, self.benchmark, True)
        return self.get(request, benchmark)

    @operation("unfollow_benchmark")
    def delete(self, request: Request, benchmark: str) -> Response:
        """Stop following it"""
        set_following(self.user, self.benchmark, False)
        return Response(status=204)
