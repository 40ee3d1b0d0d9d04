import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import GithubSlugger from 'github-slugger';
import { loadAll } from 'js-yaml';
import { expect, it } from 'vitest';
import { isKind } from '../../crds/kinds.js';
import { readResource } from '../../crds/read-resource.js';
import { PROJECT } from '../support/fleet.js';
import { blocksOf, PAGES, tokensOf } from '../support/manual.js';

it('shows only resources that pass their schema', () => {
  const resources = PAGES.flatMap((page) =>
    blocksOf(page, 'yaml')
      .flatMap((text): any[] => loadAll(text, { filename: page }))
      .filter((document) => document?.apiVersion?.startsWith('butler.') && document.metadata && document.spec)
      .map((resource) => ({ page, resource })),
  );
  const faults = resources.flatMap(({ page, resource }) =>
    isKind(resource.kind)
      ? readResource(resource.kind, resource).problems.map(
          ({ path, message }) => `${page}: ${resource.kind} ${path.join('.')}: ${message}`,
        )
      : [`${page}: ${resource.kind} is no kind`],
  );
  expect(resources.length).toBeGreaterThan(20);
  expect(faults).toEqual([]);
});

function anchorsOf(page: string) {
  const slugger = new GithubSlugger();
  return tokensOf(page, 'heading').map(({ tokens }) => slugger.slug(tokens.map(({ text }) => text).join('')));
}

function resolves(page: string, href: string) {
  const [path, anchor] = href.split('#');
  const target = path ? join(dirname(page), decodeURI(path)) : page;
  if (target.startsWith('..') || !existsSync(join(PROJECT, target))) return false;
  return !anchor || !target.endsWith('.md') || anchorsOf(target).includes(anchor);
}

it('links only to files and headings that exist', () => {
  const links = PAGES.flatMap((page) =>
    [...tokensOf(page, 'link'), ...tokensOf(page, 'image')].map(({ href }) => ({ page, href })),
  ).filter(({ href }) => !URL.canParse(href));
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(({ page, href }) => !resolves(page, href))).toEqual([]);
});
