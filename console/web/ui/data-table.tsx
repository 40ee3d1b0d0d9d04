import { Pagination, Table, UnstyledButton } from '@mantine/core';
import type { ReactNode } from 'react';
import { useSearchParam } from '../data/use-search-param.js';
import { ArrowDownIcon, ArrowUpIcon, ChevronsUpDownIcon } from './icons.js';
import { Panel } from './layout.js';
import { byText } from './words.js';

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => ReactNode;
  /** Makes it sortable. */
  readonly sortBy?: (row: Row) => string;
}

interface DataTableProps<Row> {
  readonly title: string;
  /** @default the title */
  readonly label?: string;
  readonly aside?: ReactNode;
  readonly rows: readonly Row[];
  readonly columns: readonly Column<Row>[];
  /** @default its place on the page */
  readonly keyOf?: (row: Row) => string;
  /** Shown in its place when there is no row. */
  readonly empty: ReactNode;
}

interface Order {
  readonly title: string;
  readonly direction: 'ascending' | 'descending';
}

const PAGE_SIZE = 25;

function sorted<Row>(rows: readonly Row[], columns: readonly Column<Row>[], order?: Order): readonly Row[] {
  const sortBy = columns.find(({ title }) => title === order?.title)?.sortBy;
  const sign = order?.direction === 'descending' ? -1 : 1;
  return sortBy ? rows.toSorted((a, b) => sign * byText(sortBy(a), sortBy(b))) : rows;
}

function SortableHeading(props: { title: string; order?: Order; onSort: (order: Order) => void }): ReactNode {
  const { title, order, onSort } = props;
  const direction = order?.title === title ? order.direction : 'none';
  const Arrow = { ascending: ArrowUpIcon, descending: ArrowDownIcon, none: ChevronsUpDownIcon }[direction];
  return (
    <Table.Th aria-sort={direction}>
      <UnstyledButton
        onClick={() => onSort({ title, direction: direction === 'ascending' ? 'descending' : 'ascending' })}
      >
        {title}
        <Arrow />
      </UnstyledButton>
    </Table.Th>
  );
}

function DataTable<Row>({ title, label = title, rows, columns, keyOf, empty }: DataTableProps<Row>): ReactNode {
  const [sort, setSort] = useSearchParam(`${label.toLowerCase()}-sort`);
  const [wantedPage, setPage] = useSearchParam(`${label.toLowerCase()}-page`);
  const order: Order = { title: sort.replace(/^-/, ''), direction: sort.startsWith('-') ? 'descending' : 'ascending' };
  const setOrder = ({ title, direction }: Order): void => setSort(direction === 'descending' ? `-${title}` : title);
  if (rows.length === 0) return empty;

  const pages = Math.ceil(rows.length / PAGE_SIZE);
  const page = Math.min(Math.max(parseInt(wantedPage) || 1, 1), pages);
  const first = (page - 1) * PAGE_SIZE;
  const shown = sorted(rows, columns, order).slice(first, first + PAGE_SIZE);
  return (
    <>
      <div className="table-scroll">
        <Table className="data-table" aria-label={label} horizontalSpacing="md" verticalSpacing={9}>
          <Table.Thead>
            <Table.Tr>
              {columns.map(({ title, sortBy }) =>
                sortBy ? (
                  <SortableHeading key={title} title={title} order={order} onSort={setOrder} />
                ) : (
                  <Table.Th key={title}>{title}</Table.Th>
                ),
              )}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {shown.map((row, index) => (
              <Table.Tr key={keyOf?.(row) ?? index}>
                {columns.map(({ title, cell }) => (
                  <Table.Td key={title}>{cell(row) ?? <span className="faint">–</span>}</Table.Td>
                ))}
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </div>
      {pages > 1 && (
        <nav className="table-footer spread" aria-label={`Pages of ${label}`}>
          <span className="faint small">
            {first + 1}–{first + shown.length} of {rows.length.toLocaleString('en')}
          </span>
          <Pagination
            size="sm"
            total={pages}
            value={page}
            onChange={(next) => setPage(String(next))}
            getControlProps={(control) => ({ 'aria-label': `${control} page` })}
          />
        </nav>
      )}
    </>
  );
}

export function TablePanel<Row>(props: DataTableProps<Row>): ReactNode {
  return (
    <Panel title={props.title} aside={props.aside} flush>
      <DataTable {...props} />
    </Panel>
  );
}
