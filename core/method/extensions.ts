// Each method adds its own members to these by declaration merging, so shared code need not know them.
/* eslint-disable @typescript-eslint/no-empty-object-type */

export interface MethodNames {}

/** Activities by name, each typed as a function from its input to its output. */
export interface PaidSteps {}
export interface FreeSteps {}

/** By method: the events of its runs, and its entries in a ledger. */
export interface MethodEvents {}
export interface MethodEntries {}

export type MethodName = keyof MethodNames;

/** Runs one of the steps that cost nothing. */
export type Ask = <Name extends keyof FreeSteps>(
  name: Name,
  input: Parameters<FreeSteps[Name]>[0],
) => Promise<ReturnType<FreeSteps[Name]>>;
