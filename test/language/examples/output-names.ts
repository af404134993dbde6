export default {
  RESULT_STATUS_FIELD_PATTERN: ["err_code, Success", "postcode, message"],
  ERROR_NOUN_PATTERN: ["exception, fault", "order"],
  ERROR_CODE_PREFIX_PATTERN: ["errcode, retcode", "code"],
  OUTCOME_VALUE_PATTERN: ["OK, fail", "pending"],
  FAILURE_CODE_PATTERN: ["-1, 404, FAILED", "0, 200"],
  RESPONSE_METADATA_FIELD_PATTERN: ["meta, warnings", "items"],
  PERSON_FIELD_PATTERN: ["userName, email", "title"],
  ERROR_RESPONSE_TEXT_PATTERN: ["Unexpected error, #/components/schemas/Failure", "The created order"],
};
