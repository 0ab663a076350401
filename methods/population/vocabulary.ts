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

export const DEFAULT_DOMAINS = [
  'mathematics',
  'logic',
  'science',
  'language',
  'security',
  'performance',
  'architecture',
  'testing',
];

export const TRIGGERS = ['performance', 'novelty', 'synergy', 'stagnation'] as const;
export type Trigger = (typeof TRIGGERS)[number];
