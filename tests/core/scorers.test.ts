import { builtInScorers } from '../../core/scorers/built-in';
import { parseJudgement } from '../../core/scorers/judge';

test.each([
  ['exact', ' "Paris." ', 'paris', 1],
  ['exact', 'Paris, France', 'paris', 0],
  ['exact', '?', '!', 0],
  ['contains', 'It is a cat.', 'cat', 1],
  ['contains', 'It is a category.', 'cat', 0],
  ['contains', 'About 3.5', '5', 0],
  ['contains', 'Use C++ here', 'c++', 1],
  ['contains', '答案是北京市', '北京', 1],
  ['number', 'So $1,234.50.', '1234.5', 1],
  ['number', 'It is −5', '-5', 1],
  ['number', 'It is 5', '-5', 0],
  ['number', 'pages 3-5', '5', 1],
  ['number', '1 1/2', '1.5', 1],
  ['number', '\\frac{3}{4}', '0.75', 1],
  ['number', '72', 'Half of 48 is 24, and 48 + 24 = 72\n#### 72', 1],
  ['number', '10000000001', '10000000000', 0],
  ['number', 'NaN', '0', 0],
  ['regex', 'ABC-12', '/^abc-\\d+$/i', 1],
  ['regex', 'abc', '\\d', 0],
  ['json', 'Here:\n```json\n{"b": [1], "a": null}\n```', '{"a": null, "b": [1.0]}', 1],
  ['json', '{"a": "1"}', { a: 1 }, 0],
])('%s scores %j against %j as %d', (name, output, expected, score) => {
  expect(builtInScorers[name].score(output, expected, {}).score).toBe(score);
});

test.each([
  ['number', '3,5'],
  ['number', 'none'],
  ['regex', '('],
  ['json', '{'],
])('%s refuses to score against %j', (name, expected) => {
  expect(builtInScorers[name].problemWith(expected)).toEqual(expect.any(String));
});

test.each(['Good!', '{"score": 7}', '{"score": "1"}', '{"score": NaN}'])(
  "the judge's reply %j is no grade",
  (reply) => {
    expect(parseJudgement(reply)).toBeUndefined();
  },
);
