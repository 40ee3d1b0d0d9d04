import { Option } from 'clipanion';
import * as t from 'typanion';
import { csvOf } from '../print/csv.js';
import type { ListLayout } from '../print/printer.js';
import type { Columns } from '../print/table.js';
import { WorkspaceCommand } from './fleet-command.js';

/** Lists something that Git can tell, also for a spreadsheet. */
export abstract class ReportCommand extends WorkspaceCommand {
  override format = Option.String('-o,--output', {
    description: 'json, yaml or csv, instead of a table',
    validator: t.isEnum(['json', 'yaml', 'csv', 'table', 'wide']),
  });

  /** CSV has the wide columns too, unless it has columns of its own. */
  report<Item>(
    items: readonly Item[],
    columns: Columns<Item>,
    layout: ListLayout<Item> & { csv?: Columns<Item> } = {},
  ): void {
    if (this.format === 'csv') this.printer.text(csvOf(items, layout.csv ?? { ...columns, ...layout.wideColumns }));
    else this.printer.list(items, columns, layout);
  }
}
