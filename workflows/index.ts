export * from '../methods/registry/child-workflows';
export { evolution } from './evolution/evolution';
export { merge } from './merge/merge';
export { asyncLoop, round } from './search/loops';
export { trial } from './trial/trial';
