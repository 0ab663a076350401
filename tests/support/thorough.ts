// The rows of a `test.each` that run only with RATCHET_TEST_THOROUGH=1. A whole test has "[thorough]" in its title.
export const ifThorough = (...cases) => (process.env.RATCHET_TEST_THOROUGH ? cases : []);
