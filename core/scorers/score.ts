export interface Score {
  score: number;
  feedback?: string;
  /** A pipeline's score at each stage, by artifact. */
  stages?: Record<string, number>;
  /** Further scores, which are reported by name. */
  measures?: Record<string, number>;
}
