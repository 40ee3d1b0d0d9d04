// The one shape of the commands on a kind of thing: `NOUN list`, `NOUN get NAME`, and a `NOUN VERB` for each change.
import { Option, type CommandClass, type Usage } from 'clipanion';
import type { FleetView } from '../../gitops/inventory.js';
import type { Operation } from '../../gitops/operations/operation.js';
import type { Environment } from '../../gitops/workspace.js';
import type { Context } from '../context.js';
import type { Columns } from '../print/table.js';
import { ChangeCommand } from './change-command.js';
import { IntentViewCommand } from './view-command.js';

/** The values of a command's own arguments and flags, and where it runs. */
export type Given<Flags> = Flags & { readonly context: Context; readonly environment: Environment };

type View = FleetView & Pick<FleetView['loaded'], 'fleet'>;

interface Spec<Flags> extends Omit<Usage, 'category'> {
  /** Its own arguments and flags, as clipanion's options. */
  readonly flags?: () => Flags;
}

interface ViewSpec<Flags> extends Spec<Flags> {
  /** Whether it counts open proposals, which takes a token of the forge. @default false */
  readonly withForge?: boolean;
}

interface ListSpec<Flags, Item> extends ViewSpec<Flags> {
  readonly items: (view: View, given: Given<Flags>) => readonly Item[] | Promise<readonly Item[]>;
  readonly columns: Columns<Item>;
  readonly whenEmpty?: string;
}

interface GetSpec<Flags, Item> extends ViewSpec<Flags> {
  readonly find: (view: View, given: Given<Flags>) => Item | Promise<Item>;
  /** @default its YAML, which is fit for `apply -f` */
  readonly describe?: (item: Item) => string;
}

interface ChangeSpec<Flags> extends Spec<Flags> {
  readonly operation: (given: Given<Flags & { readonly dryRun: boolean }>) => Operation | Promise<Operation>;
}

export const nameArgument = (): { name: string } => ({ name: Option.String() });

/** Clipanion finds options among a command's properties, and puts their values in their place. */
const givenTo = <Flags>(command: object): Given<Flags> => command as Given<Flags>;

export class ResourceCommands {
  constructor(
    private readonly noun: string,
    private readonly category: string,
  ) {}

  private about(
    verbs: readonly string[],
    { description, details, examples }: Usage,
  ): { paths: string[][]; usage: Usage } {
    return {
      paths: verbs.map((verb) => `${this.noun} ${verb}`.split(' ')),
      usage: { category: this.category, description, details, examples },
    };
  }

  list<Flags, Item>(spec: ListSpec<Flags, Item>, verbs = ['list', 'ls']): CommandClass<Context> {
    const { paths, usage } = this.about(verbs, spec);
    return class List extends IntentViewCommand {
      static override paths = paths;
      static override usage = usage;

      constructor() {
        super();
        Object.assign(this, spec.flags?.());
      }

      protected async run(): Promise<void> {
        const { items, columns, whenEmpty, withForge = false } = spec;
        const view = await this.view({ withForge });
        this.printer.list(await items({ ...view, fleet: view.loaded.fleet }, givenTo(this)), columns, whenEmpty);
      }
    };
  }

  get<Flags, Item extends object>(spec: GetSpec<Flags, Item>): CommandClass<Context> {
    const { paths, usage } = this.about(['get'], spec);
    return class Get extends IntentViewCommand {
      static override paths = paths;
      static override usage = usage;

      constructor() {
        super();
        Object.assign(this, spec.flags?.());
      }

      protected async run(): Promise<void> {
        const { find, describe, withForge = false } = spec;
        const view = await this.view({ withForge });
        const item = await find({ ...view, fleet: view.loaded.fleet }, givenTo(this));
        if (describe) this.printer.result(item, () => describe(item));
        else this.printer.resource(item);
      }
    };
  }

  /** Verbs after the first are aliases. */
  change<Flags>(verbs: string | readonly string[], spec: ChangeSpec<Flags>): CommandClass<Context> {
    const { paths, usage } = this.about([verbs].flat(), spec);
    return class Change extends ChangeCommand {
      static override paths = paths;
      static override usage = usage;

      constructor() {
        super();
        Object.assign(this, spec.flags?.());
      }

      protected operation(): Operation | Promise<Operation> {
        return spec.operation(givenTo(this));
      }
    };
  }
}
