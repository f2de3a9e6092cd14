"""The register of benchmarks, and proposals for it."""

from rest_framework.permissions import AllowAny, IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response

from competition.selectors.benchmarks import listed_benchmark, listed_benchmarks, visible_proposals
from competition.services.benchmarks import edit_benchmark
from leaderboard.selectors.register import listing, listing_of, with_rounds
from perilune.api.endpoint import Endpoint
from perilune.api.paging import paged
from perilune.api.parsing import parsed
from perilune.api.schema import operation
from perilune.console import inputs, outputs, shapes
from perilune.flows import benchmarks
from perilune.shapes import Page


class Benchmarks(Endpoint):
    permission_classes = [AllowAny]

    @operation("list_benchmarks", Page[shapes.Benchmark])
    def get(self, request: Request) -> Response:
        """List the benchmarks, with their rounds and how they have fared"""
        found = with_rounds(listed_benchmarks())
        return paged(request, found, lambda one: outputs.benchmark(listing(one)))


class OneBenchmark(Endpoint):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @operation("read_benchmark", shapes.Benchmark)
    def get(self, request: Request, benchmark: str) -> Response:
        """Read a benchmark"""
        return Response(outputs.benchmark(listing_of(benchmark)))

    @operation("edit_benchmark", shapes.Benchmark, body=inputs.EditingBenchmark)
    def patch(self, request: Request, benchmark: str) -> Response:
        """Change its title, description or standing (its keeper or a site admin)"""
        changes = parsed(inputs.EditingBenchmark, request)
        edit_benchmark(self.user, listed_benchmark(benchmark), **changes)
        return self.get(request, benchmark)


class Proposals(Endpoint):
    @operation("list_proposals", Page[shapes.Proposal])
    def get(self, request: Request) -> Response:
        """List your proposals. A site admin sees all"""
        return paged(request, visible_proposals(self.user), outputs.proposal)

    @operation("propose_benchmark", shapes.Proposal, status=[201], body=inputs.Proposing)
    def post(self, request: Request) -> Response:
        """Propose a benchmark"""
        made = benchmarks.propose(self.user, **parsed(inputs.Proposing, request))
        return Response(outputs.proposal(made), status=201)


class OneProposal(Endpoint):
    @operation("decide_proposal", shapes.Proposal, body=inputs.Deciding)
    def put(self, request: Request, proposal_id: int) -> Response:
        """Approve or reject a proposal (site admins)"""
        decided = benchmarks.decide(self.user, proposal_id, **parsed(inputs.Deciding, request))
        return Response(outputs.proposal(decided))
