// Apart from the schema, so that workflows can know it without loading a validator.
export const MAX_CONCURRENCY = 1000;
