"""The one place that hands each use case what it needs.

Use cases are imported when first asked for, so that the worker starts with no more than its first turn needs.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from zcode_memory.agent.opening import Conversation, Stocks
from zcode_memory.app.trail import Occasion, Trail
from zcode_memory.changes.summaries import Summaries
from zcode_memory.enums import Actor, ErrorCode, Via
from zcode_memory.errors import CodedError
from zcode_memory.format.secrets.guard import SecretGuard
from zcode_memory.job import Job
from zcode_memory.memories.browse import Browsing
from zcode_memory.memories.read import Reading
from zcode_memory.memories.search import LiteralSearch
from zcode_memory.projects.link import Linking
from zcode_memory.projects.locate import Locating
from zcode_memory.projects.roots import Roots
from zcode_memory.projects.scope import Scope
from zcode_memory.projects.workspaces import Workspaces
from zcode_memory.store.activity import Activity
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.links import Links
from zcode_memory.store.settings import Settings

if TYPE_CHECKING:
    from collections.abc import MutableMapping

    from zcode_memory.agent.file_tools import FileTools
    from zcode_memory.agent.tools import Tools
    from zcode_memory.agent.usage import Accounting
    from zcode_memory.app.reverting import Reverting
    from zcode_memory.changes.undo import Undoing
    from zcode_memory.changes.write import Writing
    from zcode_memory.doctor.checkup import Doctor
    from zcode_memory.doctor.repair import Repairs
    from zcode_memory.importer.imports import Importing
    from zcode_memory.importer.plan import Plan
    from zcode_memory.importer.share import Moving
    from zcode_memory.learning.switch import LearningSwitch
    from zcode_memory.learning.turn import Learning
    from zcode_memory.learning.validate import Asked
    from zcode_memory.memories.erase import Scrubbing
    from zcode_memory.memories.history import Revisions
    from zcode_memory.memories.promote import Promoting
    from zcode_memory.memories.rename import Renaming
    from zcode_memory.memories.save import Editing
    from zcode_memory.memories.similar import Twins
    from zcode_memory.recall.embeddings.setup import ModelSetup, ModelWatch
    from zcode_memory.recall.find import Recall
    from zcode_memory.recall.prompt import Prompting
    from zcode_memory.recall.ranking import Ranker
    from zcode_memory.tidy.merge import Request, Tidying
    from zcode_memory.tidy.survey import Surveying

CONTEXT_CHARACTERS = 25_000
_PLANS_KEPT = 3
_SIDE_CALLS_KEPT = 64


@dataclass(frozen=True, slots=True)
class Options:
    home: Path
    root: str = ""
    share_worktrees: bool = True
    share_subfolders: bool = True
    context_characters: int = CONTEXT_CHARACTERS
    agent_writes: bool = True
    mask_secrets: bool = True
    auto_learn: bool | None = None
    auto_recall: bool = True
    enabled: bool = True
    watch: bool = True


class Application:
    """What lives as long as the worker."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.settings = Settings(options.home, options.root)
        self.workspaces = Workspaces(self.settings)
        self.roots = Roots(self.settings, self.catalog)
        self.search = LiteralSearch(self.settings)
        self.stocks = Stocks()
        self.guard = SecretGuard(options.mask_secrets)
        self.progress: tuple[int, int] | None = None
        """Done and total of the running import."""
        self._catalog: Catalog | None = None

    def catalog(self, root: str) -> Catalog:
        if self._catalog is None or self._catalog.root != root:
            self._catalog = Catalog(root, self.options.watch)
        self._catalog.refresh()
        return self._catalog

    @cached_property
    def ranker(self) -> Ranker:
        from zcode_memory.recall.embeddings.client import Embedder
        from zcode_memory.recall.ranking import Ranker
        from zcode_memory.recall.word_indexes import WordIndexes

        return Ranker(WordIndexes(self.settings, self.guard.masked, self.guard.enabled), Embedder(self.settings))

    @cached_property
    def doctor(self) -> Doctor:
        from zcode_memory.doctor.checkup import Doctor

        return Doctor(self.options.mask_secrets)

    @cached_property
    def model_watch(self) -> ModelWatch:
        from zcode_memory.recall.embeddings.setup import ModelWatch

        return ModelWatch()

    @cached_property
    def shown_plans(self) -> MutableMapping[str, Plan]:
        from cachetools import LRUCache

        return LRUCache(_PLANS_KEPT)

    @cached_property
    def side_calls(self) -> MutableMapping[str, Asked]:
        from cachetools import LRUCache

        return LRUCache(_SIDE_CALLS_KEPT)

    @cached_property
    def tidy_requests(self) -> MutableMapping[str, Request]:
        from cachetools import LRUCache

        return LRUCache(_SIDE_CALLS_KEPT)


class UseCases:
    """For one call, on the root as it is when the call first needs it."""

    def __init__(self, app: Application, job: Job) -> None:
        self.roots = app.roots
        self.import_progress = app.progress
        self.options = app.options
        self._app = app
        self.job = job
        self._links = Links(app.settings)
        self._occasion = Occasion()
        self._catalog: Catalog | None = None

    @property
    def root(self) -> str:
        return self._opened().root

    def occasion(self, via: Via, conversation: str | None = None) -> None:
        """For the log. Call it before asking for a use case."""
        self._occasion = Occasion(via, conversation)

    @cached_property
    def trail(self) -> Trail:
        return Trail(Activity(self._app.settings, self.root), self._occasion)

    def expect_root(self, expected: str | None) -> None:
        if expected not in (None, self.root):
            message = f"The memory root is now {self.root}, and this was meant for {expected}. Nothing was written."
            raise CodedError(ErrorCode.ROOT_CHANGED, message, memoryRoot=self.root)

    def scope_of(self, workspace: str) -> Scope:
        scope = self.locating().scope_of(workspace)
        if scope.link:
            scope.check_link(self._opened())
        return scope

    def locating(self) -> Locating:
        options = self._app.options
        return Locating(
            self._links, self._app.workspaces, options.share_worktrees, options.share_subfolders, self._opened
        )

    def linking(self) -> Linking:
        return Linking(self._app.settings, self._opened(), self._links, self.locating(), self.job)

    def promoting(self) -> Promoting:
        from zcode_memory.memories.promote import Promoting

        return Promoting(self._opened(), self._writing())

    def browsing(self) -> Browsing:
        return Browsing(self._opened(), self._app.workspaces, self._app.search, self.job)

    def reading(self) -> Reading:
        return Reading(self._opened(), self.job)

    def conversation(self) -> Conversation:
        app = self._app
        summaries = Summaries(app.settings, self.root)
        return Conversation(
            self._opened(),
            app.workspaces,
            summaries,
            app.stocks,
            app.guard,
            app.options.agent_writes,
            self.trail.activity,
            app.options.context_characters,
        )

    def recall(self) -> Recall:
        from zcode_memory.recall.find import Recall

        return Recall(self._opened(), self._app.ranker, self._app.guard, self.job)

    def prompting(self) -> Prompting:
        from zcode_memory.recall.prompt import Prompting

        return Prompting(self._opened(), self.recall(), self.trail)

    def tools(self) -> Tools:
        from zcode_memory.agent.tools import Tools

        app, renaming = self._app, self.renaming(Actor.AGENT)
        return Tools(
            self._opened(), renaming.editing, renaming, self.recall(), self.twins(), app.guard, app.options.agent_writes
        )

    def renaming(self, by: Actor = Actor.USER) -> Renaming:
        from zcode_memory.memories.rename import Renaming

        return Renaming(self.editing(by), self.job)

    def surveying(self) -> Surveying:
        from zcode_memory.tidy.survey import Surveying

        return Surveying(self._opened(), self.trail.activity, self.job)

    def tidying(self) -> Tidying:
        from zcode_memory.tidy.merge import Tidying

        return Tidying(self.surveying(), self.editing(), self.recall(), self._app.tidy_requests, self.job)

    def file_tools(self) -> FileTools:
        from zcode_memory.agent.file_tools import FileTools

        return FileTools(self._opened(), self._writing(), self._app.guard, self._app.options.agent_writes)

    def editing(self, by: Actor = Actor.USER) -> Editing:
        from zcode_memory.memories.save import Editing

        return Editing(self._opened(), self._writing(), self.revisions(), self._app.workspaces, self._app.guard, by)

    def reverting(self) -> Reverting:
        from zcode_memory.app.reverting import Reverting

        return Reverting(self.trail.activity, self.editing())

    def accounting(self) -> Accounting:
        from zcode_memory.agent.usage import Accounting

        return Accounting(self._opened(), self.trail.activity, self.conversation())

    def twins(self) -> Twins:
        from zcode_memory.memories.similar import Twins

        return Twins(self._opened(), self.job)

    def learning_switch(self) -> LearningSwitch:
        from zcode_memory.learning.switch import LearningSwitch

        options = self._app.options
        return LearningSwitch(self._app.settings, options.auto_learn if options.agent_writes else False)

    def learning(self) -> Learning:
        from zcode_memory.learning.cursors import Cursors
        from zcode_memory.learning.rejections import Rejections
        from zcode_memory.learning.turn import Learning
        from zcode_memory.learning.validate import Vetting

        activity, editing = self.trail.activity, self.editing(Actor.AGENT)
        vetting = Vetting(editing, self.twins(), Rejections(activity, editing.writing.history))
        return Learning(Cursors(self._app.settings), activity, self.recall(), vetting, self._app.side_calls)

    def revisions(self) -> Revisions:
        from zcode_memory.memories.history import Revisions

        return Revisions(self._opened(), self._writing().history, self.trail.activity, self._app.settings, self.job)

    def repairs(self) -> Repairs:
        from zcode_memory.doctor.repair import Repairs

        app = self._app
        return Repairs(app.settings, self._opened(), self._writing(), app.workspaces, app.doctor, self.job)

    def scrubbing(self) -> Scrubbing:
        from zcode_memory.memories.erase import Scrubbing

        return Scrubbing(self._app.settings, self._opened(), self._writing())

    def importing(self) -> Importing:
        from zcode_memory.importer.imports import Importing

        app = self._app
        return Importing(
            app.settings, self._opened(), self._writing(), app.workspaces, self.scope_of, app.shown_plans, self.job
        )

    def moving(self) -> Moving:
        from zcode_memory.importer.share import Moving

        app = self._app
        return Moving(
            app.settings, self._opened(), app.workspaces, self._writing, self.scope_of, app.shown_plans, self.job
        )

    def undoing(self) -> Undoing:
        from zcode_memory.changes.undo import Undoing

        return Undoing(self._app.settings, self._app.workspaces, self._writing, self.job)

    def model_setup(self) -> ModelSetup:
        from zcode_memory.recall.embeddings.setup import ModelSetup

        return ModelSetup(self._app.settings, self._app.model_watch, self.job)

    def _opened(self) -> Catalog:
        if self._catalog is None:
            self._catalog = self._app.catalog(self._app.settings.root().path)
            self._catalog.link_folders(self._links.folders())
        return self._catalog

    def _writing(self, other_root: str | None = None) -> Writing:
        from zcode_memory.changes.write import Writing
        from zcode_memory.store.history import History

        catalog = Catalog(other_root, watch=False) if other_root else self._opened()
        catalog.link_folders(self._links.folders())
        history, summaries = (
            History(self._app.settings, catalog.root, self.job),
            Summaries(self._app.settings, catalog.root),
        )
        return Writing(catalog, history, summaries, self._app.guard, self.trail, self.job)
