// What the dashboard can ask of one method's runs.
import type { PageRules } from '../../client/views/overview';
import type { MethodName } from '../../core/method/extensions';
import { decidePages, decideViews } from '../decide/client/views';
import { populationPages, populationViews } from '../population/client/views';
import { treePages, treeViews } from '../tree/client/views';

export const METHOD_VIEWS = { ...treeViews, ...populationViews, ...decideViews };

export const PAGE_RULES: Partial<Record<MethodName, PageRules>> = {
  tree: treePages,
  population: populationPages,
  decide: decidePages,
};
