import { attempt } from 'es-toolkit/util';
import { XMLParser } from 'fast-xml-parser';
import { isRecord } from '../json';
import { clipped } from '../text';
import type { Score } from './score';

const NOT_PASSED = ['failure', 'error', 'skipped'];
const FAILURES_SHOWN = 8;

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  alwaysCreateTextNode: true,
  parseTagValue: false,
});

type Element = Record<string, unknown>;

function children(element: unknown, tag: string): Element[] {
  return isRecord(element) ? [element[tag]].flat().filter(isRecord) : [];
}

function casesIn(element: unknown): Element[] {
  const suites = [...children(element, 'testsuites'), ...children(element, 'testsuite')];
  return [...children(element, 'testcase'), ...suites.flatMap(casesIn)];
}

/** The report may stand among other output. */
function casesInText(text: string): Element[] {
  const start = text.indexOf('<testsuite');
  const end = text.indexOf('>', text.lastIndexOf('</testsuite')) + 1;
  return start === -1 ? [] : (attempt(() => casesIn(parser.parse(text.slice(start, end))))[1] ?? []);
}

function faultOf(testCase: Element): string[] {
  // GoogleTest and CTest mark a disabled test by an attribute alone.
  if (['notrun', 'disabled'].includes(String(testCase['@status'])))
    return [`${String(testCase['@name'])}: not run`];
  const words = (...parts: unknown[]): string =>
    parts.filter((part) => typeof part === 'string' && part !== '').join(': ');
  return NOT_PASSED.flatMap((tag) =>
    children(testCase, tag).map((fault) =>
      clipped(
        words(testCase['@name'], tag, fault['@message'], fault['#text']).replaceAll('&#10;', '\n'),
        1500,
      ),
    ),
  ).slice(0, 1);
}

/** The share of tests that passed. A skipped test has not. Undefined if the reports hold no test. */
export function scoreReports(reports: readonly string[], exitCode = 0): Score | undefined {
  const cases = reports.flatMap(casesInText);
  if (cases.length === 0) return undefined;
  const hasFailed = cases.some((each) => ['failure', 'error'].some((tag) => children(each, tag).length > 0));
  // A runner that failed for a reason which its report doesn't give has left out tests.
  if (exitCode !== 0 && !hasFailed)
    return {
      score: 0,
      feedback: `The tests ended with status ${exitCode}, though their report shows no failure.`,
    };
  const faults = cases.flatMap(faultOf);
  const passed = cases.length - faults.length;
  return {
    score: passed / cases.length,
    feedback: [`${passed} of ${cases.length} tests passed.`, ...faults.slice(0, FAILURES_SHOWN)].join('\n'),
  };
}
