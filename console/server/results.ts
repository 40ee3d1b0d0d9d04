/** Results that are kept for a while. One that fails is not. */
export class Results<T> {
  private readonly all = new Map<string, { until: number; result: Promise<T> }>();

  constructor(private readonly seconds: number) {}

  of(key: string, work: () => Promise<T>): Promise<T> {
    const now = Date.now();
    for (const [old, { until }] of this.all) {
      if (until > now) break;
      this.all.delete(old);
    }
    const known = this.all.get(key);
    if (known) return known.result;
    const result = work();
    this.all.set(key, { until: now + this.seconds * 1000, result });
    result.catch(() => this.all.delete(key));
    return result;
  }
}
