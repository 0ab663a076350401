import { applyDiff, type Diff } from '../../core/artifacts/diff';
import { renderAll } from '../../core/artifacts/rendering';
import { vetProposal, type Proposal, type Refusal } from '../../core/artifacts/vetting';
import { own, pick } from '../../core/collections';
import { brokenBy, missingAdapters } from '../../core/governance/layers';
import { hashValue } from '../../infra/store/hashing';
import type { Step } from '../metering/paid-step';
import { askProposer, type ProposalRequest } from './proposers';

/** A proposal, vetted. One that breaks a contract goes back to the proposer for each adapter that it lacks. */
export async function draft(
  step: Step,
  request: ProposalRequest,
): Promise<{ proposal: Proposal; result: Diff | Refusal }> {
  const { artifacts, allowExamples } = step.spec;
  const { id, artifact, contents, evidence, briefing } = request;
  const vet = (given: Proposal): Diff | Refusal =>
    vetProposal(given, contents, artifacts, allowExamples ? [] : evidence.map(({ task }) => task.input));

  const proposal = await askProposer(step, request);
  if ('refused' in proposal) return { proposal: { texts: {}, breaking: false }, result: proposal };
  const result = vet(proposal);
  if ('refused' in result) return { proposal, result };
  const stray = result.edits.find(
    (edit) => edit.artifact === artifact && briefing.section?.includes(edit.key) === false,
  );
  if (stray)
    return {
      proposal,
      result: { refused: 'section-violation', reason: `${stray.key} is outside its lane's section` },
    };

  const adaptTo = renderAll(pick(contents, brokenBy(result, artifacts)), artifacts);
  const texts = { ...proposal.texts };
  let adapted: Diff = result;
  for (const dependant of missingAdapters(result, artifacts)) {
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
    const vetted = 'refused' in answer ? answer : vet({ texts, breaking: true });
    if ('refused' in vetted || missingAdapters(vetted, artifacts).includes(dependant)) {
      const why = 'refused' in vetted ? vetted.reason : 'the proposer changed nothing in it';
      return {
        proposal,
        result: { refused: 'no-adapter', reason: `${dependant} needs an adapter, but ${why}` },
      };
    }
    adapted = vetted;
  }
  return { proposal: { ...proposal, texts }, result: adapted };
}
