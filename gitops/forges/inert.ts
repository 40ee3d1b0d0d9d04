// Forges act on text: they notify, close issues and skip CI. The character that would set them off is swapped for its
// full-width form, which reads the same.
import { oneLine } from '../../lib/text.js';

const widen = (text: string, characters: RegExp): string =>
  text.replace(characters, (each) => String.fromCharCode(each.charCodeAt(0) + 0xfee0));

/** `fixes #1`, `closes org/repo#1`, `resolves: JIRA-1`, or the same with a URL. */
const CLOSING =
  /((?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?|reopen(?:s|ed)?)(?::\s*|\s+)(?:issues? +)?)(https?:|\S{0,300}[#!]\d|\[\w+:|[a-z]\w*-\d)/gi;
const SKIP_CI = /\[[^[\]\n]{0,20}(?:skip|\bno[ _-]?ci\b)[^[\]\n]{0,20}\]|\*\*\*NO_CI|skip-checks:/gi;

/** For a code block. GitLab closes issues from inside one, and a squash copies it into the commit's message. */
export const withoutCommands = (text: string): string =>
  text
    .replace(CLOSING, (_, keyword: string, issue: string) => keyword + widen(issue, /[#!:-]/g))
    .replace(SKIP_CI, (marker) => widen(marker, /[[\]_:]/g));

/** A mention, or the number of an issue, merge request or epic. The `@` inside an email address is neither. */
const REFERENCE = /(?<![A-Za-z0-9])@(?=\S)|[#!&](?=\d)/g;

/** For a commit's message, where no code block shields anything. */
export const inertText = (text: string): string => widen(withoutCommands(text), REFERENCE);

/** For a pull request's title or a commit's subject. */
export const inertTitle = (title: string): string => inertText(oneLine(title));
