import { machineImage } from '../../crds/providers/machines.js';
import type { Check, MachineDriver, MachineSpec, Probe } from './driver.js';
import { setCredentials, withDriver, type Access } from './drivers/index.js';
import { hasReason, ProviderError } from './errors.js';
import { machineOf } from './machine.js';

export interface Needs {
  /** Machines about to be made. Their images and names are checked. @default none, and every image that is listed */
  readonly machines?: readonly MachineSpec[];
}

function failed({ subject, remedy }: Omit<Probe, 'run'>, error: unknown): Check {
  if (!(error instanceof ProviderError)) throw error;
  return { subject, ok: false, message: error.message, remedy: error.details.remedy ?? remedy };
}

const attempt = (probe: Probe): Promise<Check> =>
  probe.run().then(
    (message) => ({ subject: probe.subject, ok: true, message }),
    (error) => failed(probe, error),
  );

function imagesOf({ config: { spec } }: Access, machines?: readonly MachineSpec[]): string[] {
  const names = machines?.map(({ image }) => image ?? machineImage(spec)) ?? [
    ...(spec.images ?? []).map(({ name }) => name),
    machineImage({ ...spec, images: [] }),
  ];
  return [...new Set(names)].filter((name) => name !== undefined);
}

const machineProbe = (driver: MachineDriver, { config }: Access, spec: MachineSpec): Probe => ({
  subject: 'machine',
  remedy: 'let the credentials list virtual machines',
  async run() {
    const machine = machineOf({ ...spec, id: spec.id ?? 'not-yet-made' }, config);
    const isThere = await driver.find(machine).catch((error) => {
      if (hasReason(error, 'InProgress')) return true;
      throw error;
    });
    if (isThere) return `${machine.name} exists, from an earlier run`;
    await driver.vet?.(machine);
    return `the name ${machine.name} is free`;
  },
});

/** Asks the provider whether machines could be made, and changes nothing. Healthy means that every check is ok. */
export async function checkProvider(access: Access, { machines }: Needs = {}): Promise<Check[]> {
  try {
    return await withDriver(access, async (driver) => {
      const probes = [
        ...driver.probes(imagesOf(access, machines)),
        ...(machines ?? []).map((spec) => machineProbe(driver, access, spec)),
      ];
      const checks: Check[] = [];
      for (const probe of probes) if (checks[0]?.ok !== false) checks.push(await attempt(probe));
      return checks;
    });
  } catch (error) {
    return [failed({ subject: 'credentials', remedy: setCredentials(access.config) }, error)];
  }
}
