"""Groups messages by what was said and by what the agent did next.

Each message becomes a vector of its terms and the agent's next steps. A group is the messages near one centroid.
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

from hardwon.base.text.sentences import extract_prose
from hardwon.base.text.terms import search_terms
from hardwon.inbox.detect import cue_sentences
from hardwon.inbox.repeats import steps
from hardwon.inbox.repeats.history import Message

Vector = dict[str, float]
Members = dict[Message, float]  # each with its cosine to the centre
CONVERSATIONS = 3  # in which something must come up to be a repeat
_NEAR = 0.42  # cosine to a centre
_ALIKE = 0.7  # cosine between two messages
_STEP_WEIGHT = 0.5  # of all of a message's steps, against its terms
_FIRST_STEPS = 2
_CENTRE = 12  # features
_MAX_GROUPS = 300
_MAX_TERMS = 25
_SHORT = 40  # characters; a go-ahead is no longer
_TEMPLATE_WORDS, _TEMPLATE_START = 20, 100  # nobody types so many words alike, in so many characters, three times
_LOOP = 5  # times in a row
_NOT_WORDS = re.compile(r"\S*://\S+|(?<!\S)\S*/|\.\w{1,4}\b")  # a URL, a path's folders, an extension
# Handing the work over is the person's call every time, so it is never the repeat: "commit, and update the changelog".
_HANDING_OVER = frozenset(search_terms("git commit amend push pull request pr merge rebase main master"))


class VectorSpace:
    """Represents messages as weighted vectors, in which rarer features weigh more."""

    def __init__(self, messages: list[Message], subject: Callable[[Message], Sequence[str]] | None = None) -> None:
        """Builds a vector for each message. `subject`, if given, extracts a message's terms."""
        self.next_steps = {one: _agent_steps_after(one) for one in messages}
        self.acting = sum(map(bool, self.next_steps.values()))
        subjects = {one: subject(one) if subject else subject_terms(one.text) for one in messages}
        self.counts = Counter(feature for one in messages for feature in (*subjects[one], *self.next_steps[one]))
        self.vectors = {one: self._message_vector(subjects[one], self.next_steps[one]) for one in messages}
        self._having: defaultdict[str, list[Message]] = defaultdict(list)
        for one, vector in self.vectors.items():
            for feature in vector:
                self._having[feature].append(one)

    def similar_to(self, cited: list[Message]) -> list[Message]:
        """Returns the messages that are similar to the cited ones."""
        vectors = {one: self.vectors.get(one) or self._message_vector(subject_terms(one.text), []) for one in cited}
        found = (
            self._messages_near_centre(_centre_vector(vectors), _NEAR)
            if count_conversations(cited) >= CONVERSATIONS
            else {}
        )
        for vector in vectors.values():
            found |= self._messages_near_centre(vector, _ALIKE)
        return list(found)

    def cluster_messages(self, free: set[Message]) -> list[Members]:
        """Clusters the messages in `free` into groups that do not overlap, the strongest group first."""
        # A group starts among the messages that have one feature, which keeps the work linear.
        waiting = []
        for feature, having in self._having.items():
            if members := self._keep_near_centre([one for one in having if one in free]):
                waiting.append((-score_cluster(members), feature, members))
        heapq.heapify(waiting)
        found: list[Members] = []
        free = set(free)
        while waiting and len(found) < _MAX_GROUPS:
            _, feature, members = heapq.heappop(waiting)
            if free.issuperset(members):
                near = self._messages_near_centre(self.centre(members), _NEAR)
                found.append(members | {one: cosine for one, cosine in near.items() if one in free})
                free.difference_update(found[-1])
            elif members := self._keep_near_centre([one for one in members if one in free]):
                heapq.heappush(waiting, (-score_cluster(members), feature, members))
        return sorted(found, key=score_cluster, reverse=True)

    def centre(self, members: Iterable[Message]) -> Vector:
        return _centre_vector({one: self.vectors[one] for one in members})

    def _keep_near_centre(self, candidates: list[Message]) -> Members:
        """Keeps the candidates that are close to their centroid, or none if they span too few conversations."""
        members = dict.fromkeys(candidates, 1.0)
        for _ in range(2):
            if len(members) < CONVERSATIONS or count_conversations(members) < CONVERSATIONS:
                return {}
            centre = self.centre(members).items()
            cosines = ((one, sum(x * self.vectors[one].get(name, 0) for name, x in centre)) for one in candidates)
            members = {one: cosine for one, cosine in cosines if cosine >= _NEAR}
        return members if count_conversations(members) >= CONVERSATIONS else {}

    def _messages_near_centre(self, centre: Vector, least: float) -> Members:
        cosines: defaultdict[Message, float] = defaultdict(float)
        for feature, weight in centre.items():
            for one in self._having.get(feature, ()):
                cosines[one] += weight * self.vectors[one][feature]
        return {one: cosine for one, cosine in cosines.items() if cosine >= least}

    def _message_vector(self, terms: Iterable[str], done: list[str]) -> Vector:
        said = _unit_vector({term: self._feature_weight(term) for term in terms})
        common = (step for step in done if self.counts[step] >= CONVERSATIONS)
        did = _unit_vector({step: self._feature_weight(step) for step in common})
        return _unit_vector(said | {step: weight * _STEP_WEIGHT for step, weight in did.items()}) if said else {}

    def _feature_weight(self, feature: str) -> float:
        return float(math.log((len(self.next_steps) + 20) / (self.counts[feature] or 1)) ** 0.6)


def count_conversations(messages: Iterable[Message]) -> int:
    return len({one.conversation for one in messages})


def score_cluster(members: Members) -> float:
    """Scores a group: each conversation counts by how close its best message is to the centre."""
    best: dict[str, float] = {}
    for one, cosine in members.items():
        best[one.conversation] = max(best.get(one.conversation, 0), cosine)
    return sum(cosine * cosine for cosine in best.values())


def _agent_steps_after(message: Message) -> list[str]:
    work = [step for step in message.then if not steps.is_git_step(step)][:_FIRST_STEPS]
    return list(dict.fromkeys(kind for step in work for kind in steps.generalise_step(step)))


def _centre_vector(vectors: Mapping[Message, Vector]) -> Vector:
    """Returns a group's centroid: the main features that its conversations share, weighting each equally."""
    votes = Counter(one.conversation for one in vectors)
    weights: defaultdict[str, float] = defaultdict(float)
    holders: defaultdict[str, float] = defaultdict(float)
    for one, vector in vectors.items():
        share = 1 / votes[one.conversation]
        for feature, weight in vector.items():
            weights[feature] += weight * share
            holders[feature] += share
    main = sorted(weights, key=weights.__getitem__, reverse=True)[:_CENTRE]
    return _unit_vector({feature: weights[feature] for feature in main if holders[feature] > 1.01})


def _unit_vector(vector: Vector) -> Vector:
    length = math.hypot(*vector.values())
    return {feature: weight / length for feature, weight in vector.items()}


@lru_cache(maxsize=4096)
def subject_terms(text: str) -> tuple[str, ...]:
    """Returns the terms that say what a message is about, leaving out phrases like "go ahead" and git actions."""
    said = (extract_prose(text) or text.partition("\n")[0][:80])[:600]
    for sentence in cue_sentences.parse_tagged_sentences(said)[:1] if len(said) <= _SHORT else ():
        said = sentence.text
        for _, start, end in (cue for cue in sentence.cues if cue[0] in ("yes", "filler", "please")):
            said = said[:start] + " " * (end - start) + said[end:]
    found = dict.fromkeys(search_terms(_NOT_WORDS.sub("", said)))
    return tuple(term for term in found if term not in _HANDING_OVER and not term.isdigit())[:_MAX_TERMS]


def reports_a_failure(text: str) -> bool:
    return any("fails" in sentence.kinds for sentence in cue_sentences.parse_tagged_sentences(text[:300])[:2])


def without_templated_messages(messages: list[Message]) -> list[Message]:
    """Filters out the messages that a script or a template sent, recognised by their repeated text."""
    openings: defaultdict[str, set[str]] = defaultdict(set)
    by_conversation: defaultdict[str, list[str]] = defaultdict(list)
    for one in messages:
        openings[_template_prefix(one)].add(one.conversation)
        by_conversation[one.conversation].append(one.text)
    looped = {
        texts[at]
        for texts in by_conversation.values()
        for at in range(len(texts) - _LOOP + 1)
        if texts[at] == texts[at + 1] and len(set(texts[at : at + _LOOP])) == 1
    }
    templates = {opening for opening, names in openings.items() if opening and len(names) >= 3}
    return [one for one in messages if one.text not in looped and _template_prefix(one) not in templates]


def _template_prefix(message: Message) -> str:
    """Returns the start of a long message, without its numbers. Empty for a short one."""
    start = message.text[:400]
    return re.sub(r"\d+", "", start)[:_TEMPLATE_START] if len(start.split()) >= _TEMPLATE_WORDS else ""
