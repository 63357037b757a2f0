"""Tests each requirement of collecting, without running a program."""

from collections.abc import Iterator
from dataclasses import replace

from kernelfoundry_gui.collect.environment import program_environment
from kernelfoundry_gui.collect.failures import known_failure
from kernelfoundry_gui.collect.gpus import choose_gpus, describe
from kernelfoundry_gui.collect.request import CollectRequest
from kernelfoundry_gui.collect.requirements import Requirement, machine_requirements
from kernelfoundry_gui.collect.unitrace import Reply, Unitrace, find_unitrace, groups_in
from kernelfoundry_gui.support.errors import InputError

_SEE_BELOW = "See the requirements below."


def check_machine(request: CollectRequest) -> tuple[list[Requirement], bool]:
    """Return the requirements, and whether the machine is ready.

    unitrace's own answers decide that, since our search can miss a library that it finds.
    """
    environment = program_environment()
    answers: list[Requirement] = []
    path = None
    try:
        unitrace = find_unitrace(request.unitrace, environment)
        path = unitrace.path
        answers += _answers(unitrace, request)
    except InputError as error:
        answers.append(Requirement(str(InputError(error.source, error.cause)), error.remedy))
    machine = machine_requirements(environment, path)
    decisive = [*answers, *(need for need in machine if need.is_certain)]
    needs_counters = request.most_groups != 0 or request.stalls
    is_ready = not any(need.cure and (needs_counters or not need.is_for_counters) for need in decisive)
    return [*answers, *machine], is_ready


def _answers(unitrace: Unitrace, request: CollectRequest) -> Iterator[Requirement]:
    yield Requirement(f"unitrace is {unitrace.path}.")
    choice = choose_gpus(unitrace, request.device)
    passes = request.passes(choice.groups, choice.can_sample_stalls)
    unitrace.require_options(passes)
    yield Requirement("It has the options that the passes need.")
    if not choice.gpus:
        yield _unanswered("It lists no GPU", choice.device_list)
        return
    yield Requirement(
        " ".join([f"It lists {', '.join(map(describe, choice.gpus))}.", choice.note or ""]).strip()
    )
    if groups_in(choice.metric_list):
        yield Requirement(f"It lists metric groups. The passes: {', '.join(one.name for one in passes)}.")
    else:
        yield replace(_unanswered("It lists no metric group", choice.metric_list), is_for_counters=True)


def _unanswered(finding: str, answer: Reply) -> Requirement:
    failure = known_failure(answer.stdout + answer.stderr)
    if failure is None:
        return Requirement(f"{finding}.", _SEE_BELOW)
    return Requirement(f"{finding}: {failure.cause}.", f"{failure.remedy} {_SEE_BELOW}".strip())
