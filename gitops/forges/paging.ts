type Page<Item> = { readonly data: readonly Item[]; readonly headers: { readonly link?: string | null } };

/** Counts pages instead of following links: a forge behind a proxy links to a host that must not get the token. */
export async function everyPage<Item>(
  read: (query: { page: number; per_page: number }) => Promise<Page<Item>>,
): Promise<Item[]> {
  const all: Item[] = [];
  for (let page = 1; ; page++) {
    const { data, headers } = await read({ page, per_page: 100 });
    all.push(...data);
    if (data.length === 0 || !headers.link?.includes('rel="next"')) return all;
  }
}
