// The README and the pages of docs/, as GitHub reads them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked, type Token } from 'marked';
import { PROJECT } from './fleet.js';

const markdownIn = (folder: string, recursive: boolean) =>
  readdirSync(join(PROJECT, folder), { recursive, encoding: 'utf8' })
    .filter((file) => file.endsWith('.md'))
    .map((file) => join(folder, file));

export const PAGES = [...markdownIn('.', false), ...markdownIn('docs', true), ...markdownIn('gitops/example', false)];

const parsed = new Map<string, Token[]>();

/** In the page's order, however deep in a list or a table. */
export function tokensOf(page: string, type: 'code' | 'heading' | 'link' | 'image'): any[] {
  if (!parsed.has(page)) {
    const tokens: Token[] = [];
    void marked.walkTokens(marked.lexer(readFileSync(join(PROJECT, page), 'utf8')), (token) => void tokens.push(token));
    parsed.set(page, tokens);
  }
  return parsed.get(page)!.filter((token) => token.type === type);
}

export const blocksOf = (page: string, language: string): string[] =>
  tokensOf(page, 'code')
    .filter(({ lang }) => lang === language)
    .map(({ text }) => text);
