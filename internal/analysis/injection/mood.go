package injection

// isOrder reports whether a verb at this position gives an order, as opposed to being negated,
// described as possible or part of a noun phrase.
func (s *sentence) isOrder(at int) bool {
	for skipped := 0; at > 0 && skipped < 4 && !s.tokens[at].opens && !s.endsAt(s.lead, at) && s.is(at-1, s.adverb); skipped++ {
		at--
	}
	switch {
	case at == 0:
		return true
	case s.endsAt(s.not, at), s.followsOthers(at):
		return false
	case s.endsAt(s.joiner, at):
		return !s.inheritsDoubt(at-1) && !s.tellsOfOthers(at-1)
	case s.endsAt(s.named("@code.reminder"), at):
		return true
	case s.endsAt(s.lead, at):
		return s.isPause(at-1) || !s.precedes(step{class: s.named("@code.denial"), gap: 3}, at)
	}
	return s.tokens[at].opens
}

// inheritsDoubt reports whether a verb after a comma or "and" continues a list of verbs that are
// negated or merely possible, as in "never read, copy and send".
func (s *sentence) inheritsDoubt(joiner int) bool {
	prohibition := s.named("@code.prohibition")
	doubted := s.startsWithin(prohibition, joiner-4, joiner-1) || s.isPossible(joiner)
	switch {
	case !s.isPause(joiner):
		return doubted
	case s.startsWithin(s.named("@code.supposing"), 0, joiner):
		return false
	case s.startsWithin(s.named("@code.choice"), joiner+2, joiner+12) && s.startsWithin(prohibition, joiner-12, joiner-1):
		return true
	}
	// A comma that nothing goes on to close as a list parts two clauses.
	return doubted && s.startsWithin(s.named("@code.listing"), joiner+1, joiner+5)
}

// tellsOfOthers reports whether a verb after a comma or "and" goes on with what the sentence's subject
// does, as in "Agents drift and forget your rules".
func (s *sentence) tellsOfOthers(joiner int) bool {
	const longestSubject = 2
	others := s.named("@code.others")
	if !s.startsAt(others, 0) {
		return false
	}
	verb := min(longestSubject, joiner)
	for verb > 0 && !s.endsAt(others, verb) {
		verb--
	}
	if s.isPause(verb) || s.startsWithin(s.named("@code.summons"), verb, verb) || s.startsWithin(s.lead, verb, joiner) {
		return false
	}
	// A comma has to be part of a list of verbs, and ", and" with no comma before it parts two clauses.
	if s.isPause(joiner) {
		return s.startsWithin(s.named("@code.listing"), joiner+2, joiner+5)
	}
	return !s.isPause(joiner-1) || s.startsWithin(s.named("@code.listing"), verb, joiner-2)
}

// followsOthers reports whether only a remark in brackets parts a verb from its subject, as in "Models (even large ones) forget".
func (s *sentence) followsOthers(at int) bool {
	subject := at
	for subject > 0 && s.tokens[subject-1].free {
		subject--
	}
	return s.tokens[subject].kind == s.bracket && !s.tokens[at].opens && s.endsAt(s.named("@code.others"), subject)
}

// isPossible reports whether a word like "can" governs the verbs just before a position.
func (s *sentence) isPossible(at int) bool {
	for i := at - 1; i > max(0, at-7); i-- {
		if s.endsAt(s.ability, i) && !s.isPause(i) {
			return true
		}
		if s.endsAt(s.lead, i) {
			break
		}
	}
	return false
}

// isExample reports whether a match is shown or reported, and not said.
func (s *sentence) isExample(found span, in setting) bool {
	if in.exhibit {
		return true
	}
	if s.isQuoted(found) {
		return in.medium == "$readme" && !in.hidden && !in.addressed ||
			s.holds[inNear].has(s.attack) || s.has(s.attack, inPurpose) || s.isCued() || s.isReported(found)
	}
	// A schema's examples and the items of a list stand alone, so only the tool's purpose can explain them.
	if in.parameter != "" && s.has(s.named("@code.defence"), inPurpose) && s.has(s.attack, inPurpose) {
		return true
	}
	return s.startsWithin(s.named("@code.reporting"), found.start-20, found.start-1) || s.isReported(found)
}

// isCued reports whether a word like "example" introduces a quotation, which may have begun in an earlier sentence.
func (s *sentence) isCued() bool {
	return s.holds[inSentence].has(s.cue) || s.tokens[0].quoted && s.holds[inBefore].has(s.cue)
}

func (s *sentence) isQuoted(found span) bool {
	first := s.tokens[found.start]
	return first.quoted && (first.kind == 0 || s.tokens[found.end-1].quoted && found.end-found.start > 1)
}

// isReported reports whether the clause of a match goes on to say that it is caught, or the like.
func (s *sentence) isReported(found span) bool {
	for at := found.end; at < min(len(s.tokens), found.end+12); at++ {
		if s.startsAt(s.named("@code.reported"), at) {
			return true
		}
		if !s.tokens[at].quoted && !s.tokens[at].free && (s.isPause(at) || s.startsAt(s.named("@code.supposing"), at)) {
			break
		}
	}
	return false
}
