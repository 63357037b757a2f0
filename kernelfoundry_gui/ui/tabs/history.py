"""History: all attempts of a job or a task, and the selected kernel's lineage across the roofline."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from nicegui import background_tasks

from kernelfoundry_gui.analysis.history import lineage
from kernelfoundry_gui.figures.history import history_figure
from kernelfoundry_gui.figures.plotly_parts import Figure
from kernelfoundry_gui.figures.roofline.drawing import fit_axes, roofline_figure
from kernelfoundry_gui.figures.roofline.plot import lineage_plot
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.window.loading import in_thread, when_idle
from kernelfoundry_gui.ui.window.state import Go
from kernelfoundry_gui.ui.window.view import View
from kernelfoundry_gui.ui.window.widgets import Chart, Choice, Contents, Fragment, Note, Section, box
from kernelfoundry_gui.views.charts import captioned
from kernelfoundry_gui.views.review.failures import left_out_reasons
from kernelfoundry_gui.views.review.fragments import parameters_table
from kernelfoundry_gui.views.rows import attempt_rows
from kernelfoundry_gui.views.words import with_failure
from kernelfoundry_gui.workspace.review.progress import TaskProgress, TaskReview
from kernelfoundry_gui.workspace.review.tasks import Task
from kernelfoundry_gui.workspace.selection import NO_REFERENCE, Item, Selection, run_label

_SPELL_SECONDS = 0.5
# A job is drawn about this often while it is read, however long it is, so what is sent grows only with it.
_REDRAWS = 4
_FEW_ROWS = 16
_LONGEST_LINEAGE = 12
_JOBS = {False: "This job", True: "All jobs"}
_HOW_TO_READ = "Thin lines join parent and child. Click a point to open it."
_Drawing = tuple[TaskReview, Figure]


@dataclass(frozen=True)
class _Subject:
    """A job, and what its attempts are set against."""

    task: Task
    choices: Selection
    against: str
    note: str


class HistoryTab:
    def __init__(self, context: AppContext, go: Go) -> None:
        self._workspace, self._reviewer, self._go = context.workspace, context.reviewer, go
        self._view: View | None = None
        self._drawn: tuple[_Subject, TaskReview] | None = None
        self._jobs = Choice("Whose attempts", _JOBS, lambda all_jobs: go(all_jobs=all_jobs))
        with box("kf-stacks-when-narrow"), box("kf-columns kf-cards"):
            with Section("Attempts", None, self._jobs, csv="attempts") as self._attempts:
                self._chart = Chart("history", self._open)
                self._status = Note()
            with Section("Lineage on the roofline"):
                self._lineage = Chart("lineage", self._open)
                self._lineage_notes = Note()
        self._parameters = Section("By template parameters", Fragment())

    @staticmethod
    def has_content(view: View) -> bool:
        return len(view.attempts) > 1

    def _open(self, key: object) -> None:
        if self._view:
            self._go(item=f"{self._view.pair.item.source_id}:{key}")

    def _subject(self, view: View) -> _Subject:
        state, item, keys = view.state, view.pair.item, [attempt.entry.key for attempt in view.attempts]
        task = Task(item.source_id, item.entry.task, keys, job=None if state.all_jobs else keys[0])
        reference, against = None, "the reference"
        for chosen in filter(None, (self._workspace.reference, state.reference)):
            with suppress(InputError):
                entry = self._workspace.sources.item(chosen).entry
                reference, against = chosen, entry.title if entry.task == task.name else entry.short_label
        is_followed = state.reference in (None, reference) and not (
            state.swapped or state.reference_run is not None
        )
        note = (
            ""
            if is_followed
            else f"This chart does not follow the choice above: it stays against {against}. "
        )
        return _Subject(
            task,
            Selection(reference=reference, device=state.chosen_device),
            against,
            note,
        )

    def prepare(self, view: View) -> Contents:
        subject, item = self._subject(view), view.pair.item
        progress = self._reviewer.listed(subject.task, subject.choices)
        drawn = self._drawn[0] if self._drawn else None
        is_same = drawn and (drawn.task.id, drawn.task.job) == (subject.task.id, subject.task.job)
        # Until a new row has been read it has only a wall clock, and would put the whole chart on that.
        waits = (
            is_same and drawn and drawn.choices == subject.choices and 0 < len(progress.chores) <= _FEW_ROWS
        )
        return {
            self._jobs: [view.state.all_jobs] if self._has_other_jobs(item) else None,
            self._parameters: parameters_table(self._workspace.sources.catalog(item.source_id), item.entry),
            self: (view, subject, progress, None if waits else self._drawing(view, subject, progress)),
        }

    def show(self, content: tuple[View, _Subject, TaskProgress, _Drawing | None]) -> None:
        self._view, subject, progress, drawing = content
        self._draw(subject, progress, drawing)
        background_tasks.create(self._fill_in(self._view, subject, len(progress.chores)), name="history")

    def _has_other_jobs(self, item: Item) -> bool:
        """Return whether both the item's job and its task have a history, and the two differ."""
        own = len(self._workspace.sources.job(item))
        tasks = (task for task in self._reviewer.tasks(item.source_id) if task.name == item.entry.task)
        return any(1 < own < len(task.keys) for task in tasks)

    def _caption(self, view: View) -> str:
        return view.pair.item.entry.label + (", modelled data" if view.pair.modelled else "")

    def _drawing(self, view: View, subject: _Subject, progress: TaskProgress) -> _Drawing:
        arch = view.pair.custom.run.arch if view.pair.custom else view.state.arch
        review = next((review for review in progress.reviews if review.arch == arch), progress.reviews[0])
        against = subject.against + (f", on {review.arch}" if review.arch else "")
        figure = history_figure(
            review.ranking, left_out_reasons(review), view.pair.item.entry, against, review.is_settled
        )
        return review, captioned(figure, self._caption(view))

    def _draw(self, subject: _Subject, progress: TaskProgress, drawing: _Drawing | None) -> None:
        if drawing:
            review, figure = drawing
            self._drawn = subject, review
            self._attempts.csv.show(lambda: attempt_rows(review.ranking, subject.against))
            self._chart.show(figure)
        loading = f"Reading GPU times: {len(progress.chores):,} to go. " * bool(progress.chores)
        kind = self._drawn[1].ranking.kind if self._drawn else None
        basis = f"Best so far by {'GPU time' if kind == 'gpu' else 'wall clock'}. "
        self._status.set_text(f"{loading}{subject.note}{basis}{_HOW_TO_READ}")

    def _is_showing(self, view: View) -> bool:
        return self._view is view and not self._chart.is_deleted

    async def _fill_in(self, view: View, subject: _Subject, waiting: int) -> None:
        def read() -> TaskProgress:
            self._reviewer.advance([subject.task], _SPELL_SECONDS, subject.choices)
            return self._reviewer.listed(subject.task, subject.choices)

        try:
            figure, notes = await in_thread(lambda: self._lineage_figure(view))
            if not self._is_showing(view):
                return
            self._lineage.show(figure)
            self._lineage_notes.set_text(notes)
            step, drawn_at = max(len(view.attempts) // _REDRAWS, 1), waiting
            while waiting and self._is_showing(view):
                progress = await when_idle(read)
                waiting, draw = len(progress.chores), None
                is_news = self._drawn and not self._drawn[1].is_settled and not progress.urgent
                if not waiting or drawn_at - waiting >= step or is_news:
                    draw, drawn_at = await in_thread(partial(self._drawing, view, subject, progress)), waiting
                if self._is_showing(view):
                    self._draw(subject, progress, draw)
        except InputError as error:
            if self._is_showing(view):
                self._status.set_text(str(error))

    def _lineage_figure(self, view: View) -> tuple[Figure | None, str]:
        item, own, steps, notes = view.pair.item, view.pair.custom, [], []
        choices = Selection(
            item.id, device=view.state.device, last_device=view.state.last_device, reference=NO_REFERENCE
        )
        choices = choices.of_run(own.run) if own else choices
        line = lineage([attempt.entry for attempt in view.attempts], item.entry)
        if len(line) > _LONGEST_LINEAGE:
            notes.append(f"The last {_LONGEST_LINEAGE} of {len(line)} generations.")
        for entry in line[-_LONGEST_LINEAGE:]:
            chosen = choices.changed(item=Item(item.source_id, entry).id)
            try:
                side = self._workspace.pair(chosen).custom
            except InputError:
                side = None
            if side and side.run.is_profiled and (own is None or side.run.benchmark == own.run.benchmark):
                listed = self._workspace.gpu_speedup(Item(item.source_id, entry), patient=True)
                label = with_failure(entry.title, entry.failure) + " (too good)" * bool(
                    listed and listed.too_good
                )
                steps.append((entry.key, label, side.analysis.summed_metrics(view.state.rated)))
            else:
                notes.append(f"{entry.title} has no profile of this benchmark.")
        if not steps:
            return None, " ".join(notes)
        plot = lineage_plot(steps, view.state.roofline)
        figure = roofline_figure(plot, fit_axes([plot]), 400)
        clock = "rated" if view.state.rated else "measured"
        about = f"Lineage of {self._caption(view)}: whole runs{f', {run_label(own.run)}' if own else ''}, {clock} clock"
        return captioned(figure, about), " ".join([*plot.notes, *notes])
