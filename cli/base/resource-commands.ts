// The one shape of the commands on a kind of thing: `NOUN list`, `NOUN get NAME`, and a `NOUN VERB` for each change.
import { Option, type CommandClass, type Usage } from 'clipanion';
import type { FleetView } from '../../gitops/inventory.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { toYamlInOrder } from '../../lib/yaml.js';
import type { Context } from '../context.js';
import type { ListLayout } from '../print/printer.js';
import type { Columns } from '../print/table.js';
import { ChangeCommand } from './change-command.js';
import type { ButlerCommand } from './command.js';
import { IntentViewCommand, ViewCommand } from './view-command.js';

/** The values of a command's own arguments and flags, and where it runs. */
export type Given<Flags> = Flags & Pick<ButlerCommand, 'context' | 'environment'>;

type View = FleetView & Pick<FleetView['loaded'], 'fleet'>;

export interface Spec<Flags> extends Omit<Usage, 'category'> {
  /** Its own arguments and flags, as clipanion's options. */
  readonly flags?: () => Flags;
}

interface ViewSpec<Flags> extends Spec<Flags> {
  /** Whether it counts open proposals, which takes a token of the forge. @default false */
  readonly withForge?: boolean;
  /** Whether it reads the management cluster too. @default false */
  readonly isLive?: boolean;
  /** The name of the one cluster that it reads, if it needs no other. */
  readonly cluster?: (given: Flags) => string;
}

interface ListSpec<Flags, Item> extends Spec<Flags>, ListLayout<Item> {
  readonly columns: Columns<Item>;
}

interface GetSpec<Flags, Item> extends ViewSpec<Flags> {
  readonly find: (view: View, given: ViewCommand & Flags) => Item | Promise<Item>;
  /** @default its YAML, which is fit for `apply -f` */
  readonly describe?: (item: Item) => string;
  /** As JSON output has it. @default the item itself */
  readonly data?: (item: Item) => object;
}

interface ChangeSpec<Flags> extends Spec<Flags> {
  readonly operation: (given: ChangeCommand & Flags) => Operation | Promise<Operation>;
  /** Runs last, whatever became of the change. */
  readonly after?: (given: ChangeCommand & Flags, exitCode: number) => void;
}

type Items<Item> = readonly Item[] | Promise<readonly Item[]>;

export const nameArgument = (): { name: string } => ({ name: Option.String() });

const baseOf = ({ isLive }: { isLive?: boolean }): typeof ViewCommand => (isLive ? ViewCommand : IntentViewCommand);

async function viewOf<Flags>(command: ViewCommand & Flags, { withForge, cluster }: ViewSpec<Flags>): Promise<View> {
  const view = await command.view({ withForge, cluster: cluster?.(command) });
  return { ...view, fleet: view.loaded.fleet };
}

export class ResourceCommands {
  constructor(
    private readonly noun: string,
    private readonly category: string,
  ) {}

  /** Verbs after the first are aliases. */
  command<Base extends ButlerCommand, Flags>(
    base: abstract new () => Base,
    verbs: string | readonly string[],
    { description, details, examples, flags }: Spec<Flags>,
    run: (given: Base & Flags) => Promise<number | void>,
    after?: (given: Base & Flags, exitCode: number) => void,
  ): CommandClass<Context> {
    const { noun, category } = this;
    return class extends (base as unknown as typeof ButlerCommand) {
      static override paths = [verbs].flat().map((verb) => `${noun} ${verb}`.trim().split(' '));
      static override usage = { category, description, details, examples };
      // Clipanion finds options among a command's properties, and puts their values in their place.
      private readonly given = Object.assign(this as ButlerCommand, flags?.()) as Base & Flags;

      protected run(): Promise<number | void> {
        return run(this.given);
      }

      override async execute(): Promise<number> {
        const exitCode = await super.execute();
        after?.(this.given, exitCode);
        return exitCode;
      }
    };
  }

  /** Lists something that the merged fleet does not hold. */
  listFrom<Base extends ButlerCommand, Flags, Item>(
    base: abstract new () => Base,
    spec: ListSpec<Flags, Item> & { readonly items: (given: Base & Flags) => Items<Item> },
    verbs = ['list', 'ls'],
  ): CommandClass<Context> {
    return this.command(base, verbs, spec, async (given) =>
      given.printer.list(await spec.items(given), spec.columns, spec),
    );
  }

  list<Flags, Item>(
    spec: ListSpec<Flags, Item> &
      ViewSpec<Flags> & { readonly items: (view: View, given: ViewCommand & Flags) => Items<Item> },
    verbs?: string[],
  ): CommandClass<Context> {
    const items = async (given: ViewCommand & Flags) => spec.items(await viewOf(given, spec), given);
    return this.listFrom(baseOf(spec), { ...spec, items }, verbs);
  }

  get<Flags, Item>(spec: GetSpec<Flags, Item>): CommandClass<Context> {
    const { find, describe = toYamlInOrder, data } = spec;
    return this.command(baseOf(spec), 'get', spec, async (given) => {
      const item = await find(await viewOf(given, spec), given);
      given.printer.result(data?.(item) ?? item ?? null, () => describe(item));
    });
  }

  change<Flags>(verbs: string | readonly string[], spec: ChangeSpec<Flags>): CommandClass<Context> {
    const propose = (given: ChangeCommand & Flags) => given.propose(() => spec.operation(given));
    return this.command(ChangeCommand, verbs, spec, propose, spec.after);
  }
}
