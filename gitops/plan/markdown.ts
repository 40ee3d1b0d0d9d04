import { count, oneLine } from '../../lib/text.js';
import type { Diagnostic } from '../diagnostic.js';
import { withoutCommands } from '../forges/inert.js';
import { describeTotals, isEmpty, NO_CHANGES, sectionsOf, type Section } from './describe.js';
import type { Plan } from './plan.js';

const ROOM_FOR_NOTICE = 200;
const MOST_LINES = 60;
const LONGEST_LINE = 400;
const MOST_FAULTS = 20;
const LONGEST_FAULT = 500;

/** At the margin, GitLab would run the first as a quick action, and in a commit the others would be trailers. */
const ACTS_AT_MARGIN = /^(\/|Butler-[\w-]+:|[\w-]+-by:)/i;

const backticksAround = (text: string, least: number): string =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

/** All of users' text in a body or comment goes through this or `code`. Inside, no forge reads Markdown or mentions. */
export function fenced(lines: readonly string[], language = 'text'): string {
  const indented = lines.map(oneLine).map((line) => (ACTS_AT_MARGIN.test(line) ? ` ${line}` : line));
  const text = withoutCommands(indented.join('\n'));
  const fence = backticksAround(text, 3);
  return `${fence}${language}\n${text}\n${fence}\n`;
}

/** A few words inside a sentence. */
export function code(words: string): string {
  const text = withoutCommands(oneLine(words));
  const ticks = backticksAround(text, 1);
  return ticks.length > 1 ? `${ticks} ${text} ${ticks}` : `${ticks}${text}${ticks}`;
}

/** Cut short, so that one long change cannot crowd out the others. */
function sectionText({ heading, rating, lines }: Section): string {
  const shown = lines
    .slice(0, MOST_LINES)
    .map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line));
  if (lines.length > MOST_LINES)
    shown.push(`and ${count(lines.length - MOST_LINES, 'more line')}, which \`butlerctl pr show\` prints`);
  return `**${rating}**: ${code(heading)}\n${shown.length > 0 ? `\n${fenced(shown)}` : ''}\n`;
}

/** One line each, however a user has spelt what it quotes. */
export function faultList(faults: readonly string[]): string {
  const shown = faults
    .slice(0, MOST_FAULTS)
    .map((fault) => oneLine(fault).replace(/\s+/g, ' ').slice(0, LONGEST_FAULT));
  return fenced(faults.length > shown.length ? [...shown, `and ${faults.length - shown.length} more`] : shown);
}

function diagnosticsText(diagnostics: readonly Diagnostic[]): string {
  if (diagnostics.length === 0) return '';
  const faults = diagnostics
    .toSorted((a, b) => Number(a.severity === 'warning') - Number(b.severity === 'warning'))
    .map(({ file, line, severity, message, help }) => `${file}:${line}: ${severity}: ${message} (${help})`);
  return `${faultList(faults)}\n`;
}

/** At most `limit` characters. The worst changes come first, so it is the mildest that are cut. */
export function planMarkdown(plan: Plan, limit: number, diagnostics: readonly Diagnostic[] = []): string {
  const summary = isEmpty(plan) ? NO_CHANGES : `Machines: ${describeTotals(plan)}. This change is **${plan.rating}**.`;
  let text = `### Plan\n\n${summary}\n\n${diagnosticsText(diagnostics)}`;
  const sections = sectionsOf(plan);
  for (const [index, section] of sections.entries()) {
    const next = sectionText(section);
    if (text.length + next.length > limit - ROOM_FOR_NOTICE) {
      const rest = count(sections.length - index, 'more change');
      return `${text}Left out for length: ${rest}, none worse than ${section.rating}. \`butlerctl pr show\` prints them all.`;
    }
    text += next;
  }
  return text.trimEnd();
}
