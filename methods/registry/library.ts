// The public names that belong to one method. Every name here must keep working.

// These add the methods' fields to the public types, which the declaration files would otherwise lack.
import '../decide/config';
import '../decide/records';
import '../decide/summary';
import '../descent/method';
import '../population/config';
import '../population/records';
import '../population/summary';
import '../tree/config';
import '../tree/records';
import '../tree/summary';

// Trees
export type * from '../tree/client/hook-types';
export type { TreeNode } from '../tree/client/nodes';
export type { NodeOutline } from '../tree/node';

// Populations
export { GenesisLedger } from '../population/client/genesis-ledger';
export {
  FractalOrchestrator,
  GenomeBreeder,
  PopulationManager,
  type BreedingOptions,
  type DebateOptions,
  type PopulationOptions,
} from '../population/client/standalone';
export type { DebateResult } from '../population/summary';
export type { Transcript } from '../population/debate/transcript';
export type { Birth, Occasion } from '../population/breeder';
export type { Chronicle, Life, Relative } from '../population/chronicle';
export type { GenesisEvent } from '../population/events';
export type { Population } from '../population/generation';
export type { Genes, Genome } from '../population/genome';

// Decisions
export { decide, type DecideOptions, type ScenarioSource } from '../decide/client/decide';
export type { Champion, Family, JobOptions } from '../decide/client/family';
export type { Decision, DecisionNode, Evidence } from '../decide/decision';
export type { ScenarioInput } from '../decide/scenario';
