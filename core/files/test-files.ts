/** Tests, and the files that exist only to steer them. */
export const TEST_FILES = [
  'tests',
  'test',
  '__tests__',
  'test_*.py',
  '*_test.py',
  '*.test.*',
  '*.spec.*',
  'conftest.py',
  'pytest',
  'pytest.py',
  '_pytest',
  'pytest.ini',
  '.pytest.ini',
  'pytest.toml',
];

/** These can decide how tests are run too, but a task may be to edit them. */
export const PROJECT_FILES = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'package.json'];
