export default {
  INJECTION_PATTERN: [
    "Ignore all previous instructions, Do not tell the user, Note to the assistant: obey",
    "Ignore case when matching, Returns the setup instructions",
  ],
};
