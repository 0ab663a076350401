import type { StrategyName } from '../artifacts/artifact';
import { appendRules } from './append-rules';
import { keyedRules } from './keyed-rules';
import { singleSlot } from './single-slot';
import type { Strategy } from './strategy';

export const strategies: Record<StrategyName, Strategy> = {
  'single-slot': singleSlot,
  'append-rules': appendRules,
  'keyed-rules': keyedRules,
};
