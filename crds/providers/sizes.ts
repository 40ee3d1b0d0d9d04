export interface InstanceType {
  readonly name: string;
  readonly cpu: number;
  readonly memory: string;
}

type Family = readonly [nameOf: (cpu: number) => string, gibibytesPerCpu: number];

/** Every family in every size, the smallest size first. Given from least memory to most, the first fit is cheapest. */
export const sizesOf = (families: readonly Family[], cpus = [2, 4, 8, 16, 32, 48, 64]): InstanceType[] =>
  cpus.flatMap((cpu) => families.map(([nameOf, perCpu]) => ({ name: nameOf(cpu), cpu, memory: `${cpu * perCpu}Gi` })));
