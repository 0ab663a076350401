import type { StrategyName } from '../artifacts/artifact';
import { appendRules } from './append-rules';
import { fileTree } from './file-tree';
import { keyedRules } from './keyed-rules';
import { singleSlot } from './single-slot';
import type { Strategy } from './strategy';

export const strategies: Record<StrategyName, Strategy> = {
  'single-slot': singleSlot,
  'append-rules': appendRules,
  'keyed-rules': keyedRules,
  'file-tree': fileTree,
};
