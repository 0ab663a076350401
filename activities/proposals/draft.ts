import { applyDiff } from '../../core/artifacts/diff';
import { renderAll } from '../../core/artifacts/rendering';
import type { Refusal } from '../../core/artifacts/rules';
import { parseProposal, type Proposal } from '../../core/artifacts/vetting';
import { own, pick } from '../../core/collections';
import { brokenBy, missingAdapters } from '../../core/governance/layers';
import { hashValue } from '../../infra/store/hashing';
import type { Step } from '../metering/paid-step';
import { askProposer, NO_PROPOSAL, type ProposalRequest } from './proposers';

/** A proposal. One that breaks a contract goes back to the proposer for each adapter that it lacks. */
export async function draft(
  step: Step,
  request: ProposalRequest,
): Promise<{ proposal: Proposal; refusal?: Refusal }> {
  const { artifacts } = step.spec;
  const { id, contents, evidence } = request;
  const proposal = await askProposer(step, request);
  if ('refused' in proposal) return { proposal: NO_PROPOSAL, refusal: proposal };
  const diff = parseProposal(proposal, contents, artifacts);
  if ('refused' in diff) return { proposal };

  const adaptTo = renderAll(pick(contents, brokenBy(diff, artifacts)), artifacts);
  const texts = { ...proposal.texts };
  let adapted = diff;
  for (const dependant of missingAdapters(diff, artifacts)) {
    const asked = {
      id: hashValue([id, dependant]),
      artifact: dependant,
      contents: applyDiff(contents, adapted, artifacts),
      evidence,
      briefing: { tried: [], adaptTo },
    };
    const answer: Proposal | Refusal = artifacts[dependant]?.frozen
      ? { refused: 'frozen', reason: 'it is frozen' }
      : await askProposer(step, asked);
    texts[dependant] = ('refused' in answer ? undefined : own(answer.texts, dependant)) ?? '';
    const parsed =
      'refused' in answer ? answer : parseProposal({ texts, breaking: true }, contents, artifacts);
    if ('refused' in parsed || missingAdapters(parsed, artifacts).includes(dependant)) {
      const why = 'refused' in parsed ? parsed.reason : 'the proposer changed nothing in it';
      return {
        proposal,
        refusal: { refused: 'no-adapter', reason: `${dependant} needs an adapter, but ${why}` },
      };
    }
    adapted = parsed;
  }
  return { proposal: { ...proposal, texts } };
}
