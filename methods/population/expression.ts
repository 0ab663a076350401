// A genome acts only through its prompt, which is also the artifact that the sealed test rolls out.
import { own } from '../../core/collections';
import type { Genes } from './genome';

/** What a genome's prompt says when a trait is strong, and when it is weak. Other traits are only named. */
export const TRAITS: Record<string, [strong: string, weak: string]> = {
  thorough: ['Check every step before you answer.', 'Answer quickly, without checking.'],
  pragmatic: ['Prefer what works in practice.', 'Reason from principles.'],
  innovative: ['Look for approaches that others miss.', 'Use the standard approach.'],
  conservative: ['Change your mind only on strong evidence.', 'Change your mind readily.'],
  diplomatic: ['Criticise gently.', 'Criticise bluntly.'],
  direct: ['Be brief.', 'Explain in full.'],
  collaborative: ["Build on others' answers.", 'Work alone.'],
  contrarian: ['Challenge the majority.', 'Side with the majority when in doubt.'],
};

const TRAITS_HEADING = '\n\nYour traits, from 0 to 1:\n';
const MODEL_LINE = /^Your base model: (.+)$/gm;
const STRONG = 0.65;
const WEAK = 0.35;

export function promptOf({ promptTemplate, traits, expertise, baseModel }: Genes): string {
  const lines = Object.entries(traits).map(([trait, value]) => {
    const advice =
      value >= STRONG ? own(TRAITS, trait)?.[0] : value <= WEAK ? own(TRAITS, trait)?.[1] : undefined;
    return `- ${trait} ${value.toFixed(2)}${advice ? `: ${advice}` : ''}\n`;
  });
  const expert = expertise.length > 0 ? `Your expertise: ${expertise.join(', ')}.\n` : '';
  return `${promptTemplate.trimEnd()}${TRAITS_HEADING}${lines.join('')}${expert}Your base model: ${baseModel}\n`;
}

/** So that an exported champion can found a population in its turn. */
export function templateIn(prompt: string): string {
  return prompt.split(TRAITS_HEADING)[0] ?? prompt;
}

export function baseModelIn(prompt: string): string | undefined {
  return [...prompt.matchAll(MODEL_LINE)].at(-1)?.[1];
}
