"""Write Ratchet's agents, scorers and proposers in Python."""

from .hooks import Hook, agent, proposer, scorer
from .messages import (
    AgentRequest,
    Continue,
    Evidence,
    Failure,
    Output,
    Proposal,
    ProposerRequest,
    Score,
    ScorerRequest,
    Task,
    Usage,
    edits,
)
from .transports import http_server, run

__all__ = [
    "AgentRequest",
    "Continue",
    "Evidence",
    "Failure",
    "Hook",
    "Output",
    "Proposal",
    "ProposerRequest",
    "Score",
    "ScorerRequest",
    "Task",
    "Usage",
    "agent",
    "edits",
    "http_server",
    "proposer",
    "run",
    "scorer",
]
