"""The core's models, and the abstract models that an extension can build on."""

from competitions.models.audit import AuditEntry
from competitions.models.background_job import BackgroundJob
from competitions.models.batch import Batch
from competitions.models.choices import choices_of
from competitions.models.competition import Competition, Problem
from competitions.models.dataset import Dataset
from competitions.models.extension_bases import RulingTarget, RunCause, RunInput
from competitions.models.ledger import Ledger, Result, Ruling
from competitions.models.ledger_queries import barred_in, results_in, rulings_on
from competitions.models.lineage import ParentLink, SourceFingerprint
from competitions.models.message import Message
from competitions.models.page import Image, Page
from competitions.models.pending_event import PendingEvent
from competitions.models.people import FormerMember, Maintainer, Member, Organizer
from competitions.models.phase import SEEN_BY_OWNER, Phase, not_hidden
from competitions.models.policy_version import PolicyVersion
from competitions.models.run import Artifact, HeldReview, Run, Seat
from competitions.models.submission import Finalist, Submission
from competitions.models.team import Division, Team, Token
from competitions.models.terms import Acceptance, Question, TermsVersion
from competitions.models.withdrawals import is_void
from competitions.models.worker import Worker
