// What several pages' data is made of.
/** The body of every answer that is not a 2xx. 401 means "sign in", and 429 comes with Retry-After. */
export interface ApiError {
  readonly message: string;
  /** What to do about it. */
  readonly help?: string;
}

export interface ClusterName {
  readonly namespace: string;
  readonly name: string;
}

/** Something that needs attention, and is not one cluster's. */
export interface Notice {
  readonly severity: 'error' | 'warning';
  readonly message: string;
  readonly help?: string;
}

export interface Diagnostic extends Notice {
  /** The request's field that is at fault, such as `pools.0.memory`, where that is known. */
  readonly field?: string;
  readonly file?: string;
  readonly line?: number;
  /** That line's text. */
  readonly source?: string;
}
