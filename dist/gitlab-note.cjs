"use strict";
var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));

// src/gitlab/index.ts
var import_node_fs3 = __toESM(require("node:fs"), 1);
var import_node_path8 = __toESM(require("node:path"), 1);

// src/model/report.ts
var import_promises = __toESM(require("node:fs/promises"), 1);

// node_modules/valibot/dist/index.mjs
var store$4;
var DEFAULT_CONFIG = {
  lang: void 0,
  message: void 0,
  abortEarly: void 0,
  abortPipeEarly: void 0
};
// @__NO_SIDE_EFFECTS__
function getGlobalConfig(config$1) {
  if (!config$1 && !store$4) return DEFAULT_CONFIG;
  return {
    lang: config$1?.lang ?? store$4?.lang,
    message: config$1?.message,
    abortEarly: config$1?.abortEarly ?? store$4?.abortEarly,
    abortPipeEarly: config$1?.abortPipeEarly ?? store$4?.abortPipeEarly
  };
}
var store$3;
// @__NO_SIDE_EFFECTS__
function getGlobalMessage(lang) {
  return store$3?.get(lang);
}
var store$2;
// @__NO_SIDE_EFFECTS__
function getSchemaMessage(lang) {
  return store$2?.get(lang);
}
var store$1;
// @__NO_SIDE_EFFECTS__
function getSpecificMessage(reference, lang) {
  return store$1?.get(reference)?.get(lang);
}
// @__NO_SIDE_EFFECTS__
function _stringify(input) {
  const type = typeof input;
  if (type === "string") return `"${input}"`;
  if (type === "number" || type === "bigint" || type === "boolean") return `${input}`;
  if (type === "object" || type === "function") return (input && Object.getPrototypeOf(input)?.constructor?.name) ?? "null";
  return type;
}
function _addIssue(context, label, dataset, config$1, other) {
  const input = other && "input" in other ? other.input : dataset.value;
  const expected = other?.expected ?? context.expects ?? null;
  const received = other?.received ?? /* @__PURE__ */ _stringify(input);
  const issue = {
    kind: context.kind,
    type: context.type,
    input,
    expected,
    received,
    message: `Invalid ${label}: ${expected ? `Expected ${expected} but r` : "R"}eceived ${received}`,
    requirement: context.requirement,
    path: other?.path,
    issues: other?.issues,
    lang: config$1.lang,
    abortEarly: config$1.abortEarly,
    abortPipeEarly: config$1.abortPipeEarly
  };
  const isSchema = context.kind === "schema";
  const message$1 = other?.message ?? context.message ?? /* @__PURE__ */ getSpecificMessage(context.reference, issue.lang) ?? (isSchema ? /* @__PURE__ */ getSchemaMessage(issue.lang) : null) ?? config$1.message ?? /* @__PURE__ */ getGlobalMessage(issue.lang);
  if (message$1 !== void 0) issue.message = typeof message$1 === "function" ? message$1(issue) : message$1;
  if (isSchema) dataset.typed = false;
  if (dataset.issues) dataset.issues.push(issue);
  else dataset.issues = [issue];
}
// @__NO_SIDE_EFFECTS__
function _isSameValueZero(value1, value2) {
  return value1 === value2 || Number.isNaN(value1) && Number.isNaN(value2);
}
// @__NO_SIDE_EFFECTS__
function _joinExpects(values$1, separator) {
  const list2 = [...new Set(values$1)];
  if (list2.length > 1) return `(${list2.join(` ${separator} `)})`;
  return list2[0] ?? "never";
}
function _standardSchema(schema) {
  schema["~standard"] = {
    version: 1,
    vendor: "valibot",
    validate: (value$1) => schema["~run"]({ value: value$1 }, /* @__PURE__ */ getGlobalConfig())
  };
  return schema;
}
// @__NO_SIDE_EFFECTS__
function getDotPath(issue) {
  if (issue.path) {
    let key = "";
    let separator = "";
    for (const item of issue.path) if (typeof item.key === "string" || typeof item.key === "number") {
      key += `${separator}${item.key}`;
      separator = ".";
    } else return null;
    return key;
  }
  return null;
}
var DIGITS_REGEX = /^\d+$/u;
var EMOJI_REGEX = new RegExp("^(?:[\\u{1F1E6}-\\u{1F1FF}]{2}|\\u{1F3F4}[\\u{E0061}-\\u{E007A}]{2}[\\u{E0030}-\\u{E0039}\\u{E0061}-\\u{E007A}]{1,3}\\u{E007F}|(?:\\p{Emoji}\\uFE0F\\u20E3?|\\p{Emoji_Modifier_Base}\\p{Emoji_Modifier}?|(?![\\p{Emoji_Modifier_Base}\\u{1F1E6}-\\u{1F1FF}])\\p{Emoji_Presentation})(?:\\u200D(?:\\p{Emoji}\\uFE0F\\u20E3?|\\p{Emoji_Modifier_Base}\\p{Emoji_Modifier}?|(?![\\p{Emoji_Modifier_Base}\\u{1F1E6}-\\u{1F1FF}])\\p{Emoji_Presentation}))*)+$", "u");
// @__NO_SIDE_EFFECTS__
function digits(message$1) {
  return {
    kind: "validation",
    type: "digits",
    reference: digits,
    async: false,
    expects: null,
    requirement: DIGITS_REGEX,
    message: message$1,
    "~run"(dataset, config$1) {
      if (dataset.typed && !this.requirement.test(dataset.value)) _addIssue(this, "digits", dataset, config$1);
      return dataset;
    }
  };
}
// @__NO_SIDE_EFFECTS__
function finite(message$1) {
  return {
    kind: "validation",
    type: "finite",
    reference: finite,
    async: false,
    expects: null,
    requirement: Number.isFinite,
    message: message$1,
    "~run"(dataset, config$1) {
      if (dataset.typed && !this.requirement(dataset.value)) _addIssue(this, "finite", dataset, config$1);
      return dataset;
    }
  };
}
// @__NO_SIDE_EFFECTS__
function integer(message$1) {
  return {
    kind: "validation",
    type: "integer",
    reference: integer,
    async: false,
    expects: null,
    requirement: Number.isInteger,
    message: message$1,
    "~run"(dataset, config$1) {
      if (dataset.typed && !this.requirement(dataset.value)) _addIssue(this, "integer", dataset, config$1);
      return dataset;
    }
  };
}
// @__NO_SIDE_EFFECTS__
function maxValue(requirement, message$1) {
  return {
    kind: "validation",
    type: "max_value",
    reference: maxValue,
    async: false,
    expects: `<=${requirement instanceof Date ? requirement.toJSON() : /* @__PURE__ */ _stringify(requirement)}`,
    requirement,
    message: message$1,
    "~run"(dataset, config$1) {
      if (dataset.typed && !(dataset.value <= this.requirement)) _addIssue(this, "value", dataset, config$1, { received: dataset.value instanceof Date ? dataset.value.toJSON() : /* @__PURE__ */ _stringify(dataset.value) });
      return dataset;
    }
  };
}
// @__NO_SIDE_EFFECTS__
function minValue(requirement, message$1) {
  return {
    kind: "validation",
    type: "min_value",
    reference: minValue,
    async: false,
    expects: `>=${requirement instanceof Date ? requirement.toJSON() : /* @__PURE__ */ _stringify(requirement)}`,
    requirement,
    message: message$1,
    "~run"(dataset, config$1) {
      if (dataset.typed && !(dataset.value >= this.requirement)) _addIssue(this, "value", dataset, config$1, { received: dataset.value instanceof Date ? dataset.value.toJSON() : /* @__PURE__ */ _stringify(dataset.value) });
      return dataset;
    }
  };
}
// @__NO_SIDE_EFFECTS__
function regex(requirement, message$1) {
  return {
    kind: "validation",
    type: "regex",
    reference: regex,
    async: false,
    expects: `${requirement}`,
    requirement,
    message: message$1,
    "~run"(dataset, config$1) {
      if (dataset.typed && !this.requirement.test(dataset.value)) _addIssue(this, "format", dataset, config$1);
      return dataset;
    }
  };
}
// @__NO_SIDE_EFFECTS__
function url(message$1) {
  return {
    kind: "validation",
    type: "url",
    reference: url,
    async: false,
    expects: null,
    requirement(input) {
      try {
        if (URL.canParse) return URL.canParse(input);
        new URL(input);
        return true;
      } catch {
        return false;
      }
    },
    message: message$1,
    "~run"(dataset, config$1) {
      if (dataset.typed && !this.requirement(dataset.value)) _addIssue(this, "URL", dataset, config$1);
      return dataset;
    }
  };
}
var ABORT_EARLY_CONFIG = { abortEarly: true };
// @__NO_SIDE_EFFECTS__
function getFallback(schema, dataset, config$1) {
  return typeof schema.fallback === "function" ? schema.fallback(dataset, config$1) : schema.fallback;
}
// @__NO_SIDE_EFFECTS__
function getDefault(schema, dataset, config$1) {
  return typeof schema.default === "function" ? schema.default(dataset, config$1) : schema.default;
}
// @__NO_SIDE_EFFECTS__
function is(schema, input) {
  return !schema["~run"]({ value: input }, ABORT_EARLY_CONFIG).issues;
}
// @__NO_SIDE_EFFECTS__
function array(item, message$1) {
  return _standardSchema({
    kind: "schema",
    type: "array",
    reference: array,
    expects: "Array",
    async: false,
    item,
    message: message$1,
    "~run"(dataset, config$1) {
      const input = dataset.value;
      if (Array.isArray(input)) {
        dataset.typed = true;
        dataset.value = [];
        for (let key = 0; key < input.length; key++) {
          const value$1 = input[key];
          const itemDataset = this.item["~run"]({ value: value$1 }, config$1);
          if (itemDataset.issues) {
            const pathItem = {
              type: "array",
              origin: "value",
              input,
              key,
              value: value$1
            };
            for (const issue of itemDataset.issues) {
              if (issue.path) issue.path.unshift(pathItem);
              else issue.path = [pathItem];
              dataset.issues?.push(issue);
            }
            if (!dataset.issues) dataset.issues = itemDataset.issues;
            if (config$1.abortEarly) {
              dataset.typed = false;
              break;
            }
          }
          if (!itemDataset.typed) dataset.typed = false;
          dataset.value.push(itemDataset.value);
        }
      } else _addIssue(this, "type", dataset, config$1);
      return dataset;
    }
  });
}
// @__NO_SIDE_EFFECTS__
function boolean(message$1) {
  return _standardSchema({
    kind: "schema",
    type: "boolean",
    reference: boolean,
    expects: "boolean",
    async: false,
    message: message$1,
    "~run"(dataset, config$1) {
      if (typeof dataset.value === "boolean") dataset.typed = true;
      else _addIssue(this, "type", dataset, config$1);
      return dataset;
    }
  });
}
// @__NO_SIDE_EFFECTS__
function literal(literal_, message$1) {
  return _standardSchema({
    kind: "schema",
    type: "literal",
    reference: literal,
    expects: /* @__PURE__ */ _stringify(literal_),
    async: false,
    literal: literal_,
    message: message$1,
    "~run"(dataset, config$1) {
      if (/* @__PURE__ */ _isSameValueZero(dataset.value, this.literal)) dataset.typed = true;
      else _addIssue(this, "type", dataset, config$1);
      return dataset;
    }
  });
}
// @__NO_SIDE_EFFECTS__
function nullable(wrapped, default_) {
  return _standardSchema({
    kind: "schema",
    type: "nullable",
    reference: nullable,
    expects: `(${wrapped.expects} | null)`,
    async: false,
    wrapped,
    default: default_,
    "~run"(dataset, config$1) {
      if (dataset.value === null) {
        if (this.default !== void 0) dataset.value = /* @__PURE__ */ getDefault(this, dataset, config$1);
        if (dataset.value === null) {
          dataset.typed = true;
          return dataset;
        }
      }
      return this.wrapped["~run"](dataset, config$1);
    }
  });
}
// @__NO_SIDE_EFFECTS__
function nullish(wrapped, default_) {
  return _standardSchema({
    kind: "schema",
    type: "nullish",
    reference: nullish,
    expects: `(${wrapped.expects} | null | undefined)`,
    async: false,
    wrapped,
    default: default_,
    "~run"(dataset, config$1) {
      if (dataset.value === null || dataset.value === void 0) {
        if (this.default !== void 0) dataset.value = /* @__PURE__ */ getDefault(this, dataset, config$1);
        if (dataset.value === null || dataset.value === void 0) {
          dataset.typed = true;
          return dataset;
        }
      }
      return this.wrapped["~run"](dataset, config$1);
    }
  });
}
// @__NO_SIDE_EFFECTS__
function number(message$1) {
  return _standardSchema({
    kind: "schema",
    type: "number",
    reference: number,
    expects: "number",
    async: false,
    message: message$1,
    "~run"(dataset, config$1) {
      if (typeof dataset.value === "number" && !isNaN(dataset.value)) dataset.typed = true;
      else _addIssue(this, "type", dataset, config$1);
      return dataset;
    }
  });
}
// @__NO_SIDE_EFFECTS__
function object(entries$1, message$1) {
  return _standardSchema({
    kind: "schema",
    type: "object",
    reference: object,
    expects: "Object",
    async: false,
    entries: entries$1,
    message: message$1,
    "~run"(dataset, config$1) {
      const input = dataset.value;
      if (input && typeof input === "object") {
        dataset.typed = true;
        dataset.value = {};
        for (const key in this.entries) {
          const valueSchema = this.entries[key];
          const isKeyPresent = key in input;
          if (isKeyPresent || (valueSchema.type === "exact_optional" || valueSchema.type === "optional" || valueSchema.type === "nullish") && valueSchema.default !== void 0) {
            const value$1 = isKeyPresent ? input[key] : /* @__PURE__ */ getDefault(valueSchema);
            const valueDataset = valueSchema["~run"]({ value: value$1 }, config$1);
            if (valueDataset.issues) {
              const pathItem = {
                type: "object",
                origin: "value",
                input,
                key,
                value: value$1
              };
              for (const issue of valueDataset.issues) {
                if (issue.path) issue.path.unshift(pathItem);
                else issue.path = [pathItem];
                dataset.issues?.push(issue);
              }
              if (!dataset.issues) dataset.issues = valueDataset.issues;
              if (config$1.abortEarly) {
                dataset.typed = false;
                break;
              }
            }
            if (!valueDataset.typed) dataset.typed = false;
            dataset.value[key] = valueDataset.value;
          } else if (valueSchema.fallback !== void 0) dataset.value[key] = /* @__PURE__ */ getFallback(valueSchema);
          else if (valueSchema.type !== "exact_optional" && valueSchema.type !== "optional" && valueSchema.type !== "nullish") {
            _addIssue(this, "key", dataset, config$1, {
              input: void 0,
              expected: `"${key}"`,
              path: [{
                type: "object",
                origin: "key",
                input,
                key,
                value: input[key]
              }]
            });
            if (config$1.abortEarly) break;
          }
        }
      } else _addIssue(this, "type", dataset, config$1);
      return dataset;
    }
  });
}
// @__NO_SIDE_EFFECTS__
function optional(wrapped, default_) {
  return _standardSchema({
    kind: "schema",
    type: "optional",
    reference: optional,
    expects: `(${wrapped.expects} | undefined)`,
    async: false,
    wrapped,
    default: default_,
    "~run"(dataset, config$1) {
      if (dataset.value === void 0) {
        if (this.default !== void 0) dataset.value = /* @__PURE__ */ getDefault(this, dataset, config$1);
        if (dataset.value === void 0) {
          dataset.typed = true;
          return dataset;
        }
      }
      return this.wrapped["~run"](dataset, config$1);
    }
  });
}
// @__NO_SIDE_EFFECTS__
function picklist(options, message$1) {
  return _standardSchema({
    kind: "schema",
    type: "picklist",
    reference: picklist,
    expects: /* @__PURE__ */ _joinExpects(options.map(_stringify), "|"),
    async: false,
    options,
    message: message$1,
    "~run"(dataset, config$1) {
      if (this.options.includes(dataset.value)) dataset.typed = true;
      else _addIssue(this, "type", dataset, config$1);
      return dataset;
    }
  });
}
// @__NO_SIDE_EFFECTS__
function string(message$1) {
  return _standardSchema({
    kind: "schema",
    type: "string",
    reference: string,
    expects: "string",
    async: false,
    message: message$1,
    "~run"(dataset, config$1) {
      if (typeof dataset.value === "string") dataset.typed = true;
      else _addIssue(this, "type", dataset, config$1);
      return dataset;
    }
  });
}
// @__NO_SIDE_EFFECTS__
function _subIssues(datasets) {
  let issues;
  if (datasets) for (const dataset of datasets) if (issues) for (const issue of dataset.issues) issues.push(issue);
  else issues = dataset.issues;
  return issues;
}
// @__NO_SIDE_EFFECTS__
function union(options, message$1) {
  return _standardSchema({
    kind: "schema",
    type: "union",
    reference: union,
    expects: /* @__PURE__ */ _joinExpects(options.map((option) => option.expects), "|"),
    async: false,
    options,
    message: message$1,
    "~run"(dataset, config$1) {
      let validDataset;
      let typedDatasets;
      let untypedDatasets;
      for (const schema of this.options) {
        const optionDataset = schema["~run"]({ value: dataset.value }, config$1);
        if (optionDataset.typed) if (optionDataset.issues) if (typedDatasets) typedDatasets.push(optionDataset);
        else typedDatasets = [optionDataset];
        else {
          validDataset = optionDataset;
          break;
        }
        else if (untypedDatasets) untypedDatasets.push(optionDataset);
        else untypedDatasets = [optionDataset];
      }
      if (validDataset) return validDataset;
      if (typedDatasets) {
        if (typedDatasets.length === 1) return typedDatasets[0];
        _addIssue(this, "type", dataset, config$1, { issues: /* @__PURE__ */ _subIssues(typedDatasets) });
        dataset.typed = true;
      } else if (untypedDatasets?.length === 1) return untypedDatasets[0];
      else _addIssue(this, "type", dataset, config$1, { issues: /* @__PURE__ */ _subIssues(untypedDatasets) });
      return dataset;
    }
  });
}
// @__NO_SIDE_EFFECTS__
function variant(key, options, message$1) {
  return _standardSchema({
    kind: "schema",
    type: "variant",
    reference: variant,
    expects: "Object",
    async: false,
    key,
    options,
    message: message$1,
    "~run"(dataset, config$1) {
      const input = dataset.value;
      if (input && typeof input === "object") {
        let outputDataset;
        let maxDiscriminatorPriority = 0;
        let invalidDiscriminatorKey = this.key;
        let expectedDiscriminators = [];
        const parseOptions = (variant$1, allKeys) => {
          for (const schema of variant$1.options) {
            if (schema.type === "variant") parseOptions(schema, new Set(allKeys).add(schema.key));
            else {
              let keysAreValid = true;
              let currentPriority = 0;
              for (const currentKey of allKeys) {
                const discriminatorSchema = schema.entries[currentKey];
                if (currentKey in input ? discriminatorSchema["~run"]({
                  typed: false,
                  value: input[currentKey]
                }, ABORT_EARLY_CONFIG).issues : discriminatorSchema.type !== "exact_optional" && discriminatorSchema.type !== "optional" && discriminatorSchema.type !== "nullish") {
                  keysAreValid = false;
                  if (invalidDiscriminatorKey !== currentKey && (maxDiscriminatorPriority < currentPriority || maxDiscriminatorPriority === currentPriority && currentKey in input && !(invalidDiscriminatorKey in input))) {
                    maxDiscriminatorPriority = currentPriority;
                    invalidDiscriminatorKey = currentKey;
                    expectedDiscriminators = [];
                  }
                  if (invalidDiscriminatorKey === currentKey) expectedDiscriminators.push(schema.entries[currentKey].expects);
                  break;
                }
                currentPriority++;
              }
              if (keysAreValid) {
                const optionDataset = schema["~run"]({ value: input }, config$1);
                if (!outputDataset || !outputDataset.typed && optionDataset.typed) outputDataset = optionDataset;
              }
            }
            if (outputDataset && !outputDataset.issues) break;
          }
        };
        parseOptions(this, /* @__PURE__ */ new Set([this.key]));
        if (outputDataset) return outputDataset;
        _addIssue(this, "type", dataset, config$1, {
          input: input[invalidDiscriminatorKey],
          expected: /* @__PURE__ */ _joinExpects(expectedDiscriminators, "|"),
          path: [{
            type: "object",
            origin: "value",
            input,
            key: invalidDiscriminatorKey,
            value: input[invalidDiscriminatorKey]
          }]
        });
      } else _addIssue(this, "type", dataset, config$1);
      return dataset;
    }
  });
}
// @__NO_SIDE_EFFECTS__
function pipe(...pipe$1) {
  return _standardSchema({
    ...pipe$1[0],
    pipe: pipe$1,
    "~run"(dataset, config$1) {
      for (const item of pipe$1) if (item.kind !== "metadata") {
        if (dataset.issues && (item.kind === "schema" || item.kind === "transformation")) {
          dataset.typed = false;
          break;
        }
        if (!dataset.issues || !config$1.abortEarly && !config$1.abortPipeEarly) dataset = item["~run"](dataset, config$1);
      }
      return dataset;
    }
  });
}
// @__NO_SIDE_EFFECTS__
function safeParse(schema, input, config$1) {
  const dataset = schema["~run"]({ value: input }, /* @__PURE__ */ getGlobalConfig(config$1));
  return {
    typed: dataset.typed,
    success: !dataset.issues,
    output: dataset.value,
    issues: dataset.issues
  };
}

// src/support/errors.ts
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

// src/model/document.ts
function parseDocument(schema, version, text2) {
  const json = JSON.parse(text2);
  if (is(object({ version: number() }), json) && json.version !== version) {
    throw new Error(
      `it has version ${json.version} and this Action reads ${version}; use the two from the same release`
    );
  }
  const result = safeParse(schema, json, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new Error(`at ${getDotPath(issue) ?? "the top"}: ${issue.message}`);
}

// src/model/report.ts
var FORMAT_VERSION = 1;
var count = pipe(number(), integer(), minValue(0));
var reason = nullish(string());
var sizes = { slots_before: count, slots_after: count };
var skippedFunctions = optional(array(object({ name: string(), reason })), []);
var header = {
  format: literal("bpftrim-report"),
  version: literal(FORMAT_VERSION),
  engine: string(),
  kernels: array(object({ name: string(), release: string(), emulated: optional(boolean()) }))
};
var load = object({
  loaded: boolean(),
  outcome: optional(picklist(["loaded", "refused", "unloadable", "unverified"])),
  /** The kernel gave no verdict in time, or lacks a feature. The outcome is then `unverified`. */
  undecided: optional(boolean()),
  verified_instructions: nullish(count),
  jit_bytes: nullish(count),
  reason
});
var loadPairs = array(object({ kernel: string(), before: load, after: load }));
var gain = object({ file: reason, line: nullish(count), text: reason, cause: reason, slots: number() });
var optimizedProgram = object({
  name: string(),
  ...sizes,
  status: picklist(["optimized", "unchanged", "rescued", "unchecked", "excluded"]),
  reason,
  kernels: loadPairs,
  gains: optional(array(gain)),
  configurations: optional(array(object({ name: string(), unknown_rodata: boolean(), kernels: loadPairs }))),
  /** What it does wrong on some input, so that no repair may make it load. */
  unsafe: optional(object({ fault: string() })),
  held_back: optional(array(object({ program: string(), functions: array(string()) })))
});
var mean = pipe(number(), finite());
var timing = object({
  name: string(),
  /** The name of a declared one. */
  workload: reason,
  /** Whether the packets are the user's. */
  captured: optional(boolean()),
  verdict: string(),
  nanoseconds_before: nullable(number()),
  nanoseconds_after: nullable(number()),
  estimate_before: nullish(mean),
  estimate_after: nullish(mean),
  calls_before: nullish(object({ total: mean })),
  calls_after: nullish(object({ total: mean }))
});
var optimizeReport = object({
  ...header,
  command: literal("optimize"),
  goal: optional(string()),
  interrupted: boolean(),
  assumptions: array(string()),
  seconds: object({ search: number(), kernels: number() }),
  totals: object(sizes),
  objects: array(
    object({
      input: string(),
      output: string(),
      ...sizes,
      programs: array(optimizedProgram),
      latency: optional(array(timing)),
      skipped_functions: skippedFunctions
    })
  )
});
var strings = array(string());
var fusionFields = { name: string(), inputs: strings, files: strings, assumptions: strings };
var fusedPrograms = object({
  runs: array(object({ name: string(), members: strings, ...sizes })),
  fixed_slots: array(object({ map: string(), first: count, last: count, program: nullable(string()) })),
  kept_calls: array(object({ caller: string(), slot: string(), reason: string() })),
  cuts: array(object({ run: string(), before: string(), reason: string() })),
  notes: strings
});
var fusion = variant("kind", [
  object({
    ...fusionFields,
    kind: picklist(["tail-calls", "chain"]),
    hook: nullable(string()),
    ...fusedPrograms.entries
  }),
  object({
    ...fusionFields,
    kind: literal("seccomp"),
    before: object({ instructions: count }),
    after: object({ instructions: count }),
    outputs: array(object({ output: string(), cut: reason })),
    warnings: strings
  })
]);
var fuseReport = object({ ...optimizeReport.entries, command: literal("fuse"), fusions: array(fusion) });
var percent = pipe(number(), minValue(0), maxValue(100));
var coverage = object({ percent, hidden: array(object({ kind: string(), cause: reason })) });
var measuredProgram = object({
  name: string(),
  slots: count,
  coverage: optional(coverage),
  stack_bytes: nullish(count),
  maps: nullish(count),
  kernels: array(object({ kernel: string(), configuration: reason, ...load.entries }))
});
var statsReport = object({
  ...header,
  command: literal("stats"),
  totals: object({ slots: count }),
  objects: array(
    object({ input: string(), programs: array(measuredProgram), skipped_functions: skippedFunctions })
  )
});
var sourceLine = { file: string(), line: count, text: string() };
var place = object({
  file: reason,
  line: nullish(count),
  function: reason,
  slot: nullish(count),
  text: reason
});
var hotSpot = object({
  ...place.entries,
  kind: string(),
  instructions: count,
  base_instructions: nullish(count)
});
var explanation = object({
  cause: reason,
  refused_at: nullish(place),
  lost_at: nullish(place),
  advice: reason,
  lacks_source: optional(boolean()),
  /** By kind, and the weightiest of each kind first. */
  hot_spots: optional(array(hotSpot))
});
var checkedLoad = object({
  ...load.entries,
  kernel: string(),
  configuration: string(),
  rodata: reason,
  log: reason,
  explanation: nullish(explanation)
});
var configuredLoads = array(checkedLoad);
var runFigure = object({
  value: optional(mean),
  base: optional(mean),
  growth: optional(mean),
  /** Whether the growth is beyond the noise. */
  changed: optional(boolean()),
  reason
});
var workloadRun = object({ workload: string(), kernel: string(), calls: runFigure, time: runFigure });
var figures = {
  slots: count,
  stack_bytes: nullish(count),
  maps: nullish(count),
  kernels: configuredLoads
};
var checkedProgram = object({
  name: string(),
  ...figures,
  rodata_loads: optional(configuredLoads, []),
  coverage: optional(coverage),
  /** The programs that are of no use while this one does not load. */
  holds_back: optional(object({ struct_ops: strings, tail_calls: strings })),
  runs: optional(array(workloadRun)),
  former: optional(object({ object: string(), name: string() })),
  unjudged_budgets: optional(array(object({ metric: string(), limit: string() })), []),
  source: optional(object(sourceLine)),
  change: optional(picklist(["unchanged", "changed", "new"])),
  base: optional(object({ ...figures, coverage: optional(object({ percent })) })),
  growth: optional(array(object({ ...sourceLine, slots: count, base_slots: count })), []),
  budgets: optional(
    array(
      object({
        metric: string(),
        limit: string(),
        level: string(),
        value: mean,
        allowed: mean,
        /** A time that is over by no more than the noise holds too. */
        holds: optional(boolean()),
        /** It is one on growth and does not hold, and the run was told to accept that. */
        accepted: optional(boolean()),
        kernel: reason
      })
    ),
    []
  )
});
var finding = object({
  level: picklist(["note", "warning", "undecided", "failure"]),
  kind: string(),
  message: string(),
  /** The base has the same fault. */
  inherited: optional(boolean()),
  object: reason,
  program: reason,
  origin: reason,
  kernel: reason,
  configuration: reason,
  rodata: reason
});
var checkReport = object({
  ...header,
  command: literal("check"),
  config: optional(string()),
  findings: array(finding),
  /** How many programs even a pass does not vouch for. */
  gaps: optional(object({ unjudged: count, unverified: count, rodata: count }), {
    unjudged: 0,
    unverified: 0,
    rodata: 0
  }),
  declared_fusions: optional(array(object({ name: string(), kind: string() }))),
  declared_specializations: optional(array(object({ name: string() }))),
  totals: object({ slots: count, coverage_percent: optional(percent) }),
  base: optional(
    object({
      slots: count,
      removed: array(object({ object: string(), name: string(), slots: count }))
    })
  ),
  objects: array(object({ input: string(), programs: array(checkedProgram) }))
});
var specialization = object({
  name: string(),
  input: string(),
  output: string(),
  slots_compiled: count,
  slots_optimized: count,
  fusion: nullish(fusedPrograms),
  maps: array(object({ name: string(), cover: nullable(string()), reason })),
  lookups: array(
    object({
      function: string(),
      slot: count,
      source: nullable(string()),
      map: string(),
      passes: strings,
      reason,
      answered: number()
    })
  ),
  guarded_maps: strings,
  gain: object({
    kernel: nullable(object({ release: string() })),
    packets: count,
    reason,
    programs: array(object({ ...timing.entries, measured: boolean(), reason }))
  }),
  assumptions: strings,
  warnings: strings
});
var specializeReport = object({
  ...optimizeReport.entries,
  command: literal("specialize"),
  specializations: array(specialization)
});
var REPORTS = {
  optimize: optimizeReport,
  fuse: fuseReport,
  specialize: specializeReport,
  stats: statsReport,
  check: checkReport,
  bench: object({ programs: array(timing) }),
  apply: object({ objects: array(object({ input: string(), output: string(), steps: count, ...sizes })) })
};
async function readReport(command, file) {
  try {
    return parseDocument(REPORTS[command], FORMAT_VERSION, await import_promises.default.readFile(file, "utf8"));
  } catch (error) {
    throw new Error(`The engine's report ${file} cannot be used: ${messageOf(error)}`, { cause: error });
  }
}
function totalSlots(report) {
  if (report.command === "stats") return { before: report.totals.slots, after: report.totals.slots };
  return { before: report.totals.slots_before, after: report.totals.slots_after };
}
function programsOf(objects) {
  return objects.flatMap(({ input, programs }) => programs.map((program) => ({ ...program, object: input })));
}
function hasBudget({ budgets, unjudged_budgets }) {
  return budgets.length + unjudged_budgets.length > 0;
}
function isMinimum({ metric }) {
  return metric === "coverage";
}
function isBroken(budget) {
  const { holds, value, allowed } = budget;
  return !holds && (isMinimum(budget) ? value < allowed : value > allowed);
}
function isOnGrowth({ limit }) {
  return limit.startsWith("+");
}
function isFailing(budget) {
  return budget.level === "fail" && isBroken(budget) && !budget.accepted;
}
function isChanged({ status }) {
  return status === "optimized" || status === "rescued";
}
function isRejected({ loaded, outcome, undecided }) {
  return !loaded && !undecided && outcome !== "unverified";
}
function isBlocking({ level }) {
  return level === "failure" || level === "undecided";
}
function isKnown(finding2) {
  return !isBlocking(finding2) && (finding2.inherited === true || finding2.kind === "expected-failure");
}
function isRefusal({ kind }) {
  return ["refused", "unloadable", "over-limit", "expected-failure"].includes(kind);
}
function isTimeout({ kind, level }) {
  return kind === "unverified" && level === "undecided";
}

// src/model/verifier.ts
var VERIFIER_METRIC = "verified-instructions";
var NOTABLE_PERCENT = 10;
function isUndecided({ kernels, rodata_loads }) {
  return [...kernels, ...rodata_loads].some(({ undecided }) => undecided);
}
function baseLoad({ base }, load2) {
  return base?.kernels.find((each) => each.kernel === load2.kernel && each.configuration === load2.configuration);
}
function workChange(program, load2) {
  const twin = baseLoad(program, load2);
  const [before, after] = [twin?.verified_instructions, load2.verified_instructions];
  return twin?.loaded && load2.loaded && !load2.rodata && before && after ? { before, after } : void 0;
}
function notableGrowth({ objects }) {
  const byAdded = (a, b) => b.after - b.before - (a.after - a.before);
  const worstOf = (program) => program.kernels.filter((load2) => !hasRuleOnGrowth(program, load2)).flatMap((load2) => {
    const change2 = workChange(program, load2);
    const isNotable = change2 && change2.after * 100 > change2.before * (100 + NOTABLE_PERCENT);
    return isNotable ? [{ program, load: load2, ...change2 }] : [];
  }).sort(byAdded).slice(0, 1);
  return programsOf(objects).flatMap(worstOf).sort(byAdded);
}
function hasRuleOnGrowth({ budgets }, load2) {
  return budgets.some(
    ({ metric, limit, level, value, allowed, kernel }) => metric === VERIFIER_METRIC && limit.startsWith("+") && kernel === load2.kernel && (level === "fail" || value <= allowed)
  );
}
function addedWork({ program, load: load2 }) {
  return (load2.verified_instructions ?? 0) - (workChange(program, load2)?.before ?? 0);
}
function explainedLoads({ objects }) {
  return programsOf(objects).flatMap((program) => {
    const added = (load2) => addedWork({ program, load: load2 });
    const loads = [...program.kernels, ...program.rodata_loads];
    const isVague = ({ rodata }) => Number(rodata === "unknown");
    const failing = loads.filter(({ loaded }) => !loaded).sort((a, b) => isVague(a) - isVague(b));
    const passing = loads.filter(({ loaded }) => loaded).sort((a, b) => added(b) - added(a));
    const distinct = /* @__PURE__ */ new Map();
    for (const load2 of [...failing, ...passing]) {
      const { explanation: explanation2, loaded, undecided, kernel } = load2;
      if (!explanation2) continue;
      const key = loaded ? "" : JSON.stringify([undecided, explanation2.cause, explanation2.refused_at]);
      const earlier = distinct.get(key);
      if (!earlier) distinct.set(key, { program, load: load2, explanation: explanation2, kernels: [kernel] });
      else if (!loaded && !earlier.kernels.includes(kernel)) earlier.kernels.push(kernel);
    }
    return [...distinct.values()];
  });
}
function originOf({ refused_at: refused, lost_at: lost }) {
  return lost && !(lost.line && lost.line === refused?.line && lost.file === refused.file) ? lost : void 0;
}

// src/support/text.ts
function printable(text2) {
  return text2.replace(/[\t\r\n\u2028\u2029]/g, " ").replace(/[\p{Cc}\p{Cf}\p{Cs}]/gu, "\uFFFD");
}
function shortened(text2, limit) {
  const characters = Array.from(text2);
  if (characters.length <= limit) return text2;
  const head = Math.floor(limit / 2);
  return `${characters.slice(0, head).join("")}\u2026${characters.slice(characters.length - (limit - head - 1)).join("")}`;
}
function grouped(value) {
  return value.toLocaleString("en-US");
}
function counted(count2, noun) {
  return `${grouped(count2)} ${noun}${count2 === 1 ? "" : "s"}`;
}
function percentage(part, whole) {
  const share = 100 * part / whole;
  return share > 0 && share < 0.1 ? "0.1%" : `${(part === 0 ? 0 : share).toFixed(1)}%`;
}
function signed(value) {
  if (value === 0) return "\xB10";
  return `${value < 0 ? "\u2212" : "+"}${grouped(Math.abs(value))}`;
}
function relativeChange(before, after) {
  return before > 0 ? `${after < before ? "\u2212" : "+"}${percentage(Math.abs(after - before), before)}` : "";
}
function fromTo(before, after, noun) {
  return `${grouped(before)} \u2192 ${counted(after, noun)}`;
}

// src/workflow/server.ts
function isEnterpriseServer() {
  const { hostname } = new URL(process.env.GITHUB_SERVER_URL ?? "https://github.com");
  return !/^github\.com$|\.ghe\.com$|\.localhost$/.test(hostname);
}
function hasArtifacts() {
  return Boolean(process.env.ACTIONS_RESULTS_URL && process.env.ACTIONS_RUNTIME_TOKEN) && !isEnterpriseServer();
}

// src/summary/markdown.ts
var MAX_NAME_LENGTH = 120;
var MAX_PROSE_LENGTH = 500;
var MAX_LINE_LENGTH = 1e3;
var PLAIN_WORD = /^\(?([A-Za-z0-9]+(['-][A-Za-z]+)*|\+?\d+([.,]\d+)*%?)[.,:;)]*$/;
function code(name) {
  return `\`${shortened(printable(name), MAX_NAME_LENGTH).replaceAll("`", "'").trim() || " "}\``;
}
function prose(sentence) {
  const words = shortened(printable(sentence), MAX_PROSE_LENGTH).split(" ").filter(Boolean);
  return words.map((word) => PLAIN_WORD.test(word) ? word : code(word)).join(" ");
}
function proseWithCode(sentences) {
  const parts = shortened(sentences, MAX_LINE_LENGTH).split(/`([^`]+)`([.,:;]?)(?= |$)/);
  const pieces = [];
  for (let at = 0; at < parts.length; at += 3) {
    const [words = "", quoted, mark = ""] = parts.slice(at, at + 3);
    pieces.push(prose(words), quoted ? code(quoted) + mark : "");
  }
  return paragraph(...pieces);
}
function alert(kind, markdown) {
  return `> [!${kind}]
> ${markdown}`;
}
function blocks(...parts) {
  return parts.filter(Boolean).join("\n\n");
}
function paragraph(...sentences) {
  return sentences.filter(Boolean).join(" ");
}
function folded(title, markdown) {
  return markdown && blocks(`<details><summary>${title}</summary>`, markdown, "</details>");
}
function table(columns, rows, maxBytes) {
  const head = [columns.map(({ title }) => title), columns.map(({ numeric }) => numeric ? "--:" : ":--")];
  const body = rows.map((row) => columns.map(({ cell }) => cell(row)));
  return fitted(head.map(tableLine), body.map(tableLine), maxBytes);
}
function list(items, maxBytes) {
  const lines = items.map((item) => `- ${item}`);
  return fitted([], lines, maxBytes);
}
function fenced(language, lines, maxBytes) {
  const safe = lines.map((line) => shortened(printable(line), MAX_LINE_LENGTH).replace(/`{3,}/g, "'''"));
  return fitted([`\`\`\`${language}`], safe, maxBytes, ["```"]);
}
function page(sections, maxBytes) {
  const MARGIN = 200;
  const short = sections.map(([section, weight]) => weight ? "" : section(maxBytes));
  let room = maxBytes - Buffer.byteLength(blocks(...short));
  let weights = sections.reduce((sum2, [, weight = 0]) => sum2 + weight, 0);
  const parts = sections.map(([section, weight], index) => {
    if (!weight) return short[index] ?? "";
    const part = section(Math.floor(room * weight / weights) - MARGIN);
    weights -= weight;
    if (Buffer.byteLength(part) + 2 > room) return "";
    room -= Buffer.byteLength(part) + 2;
    return part;
  });
  return blocks(...parts);
}
function tableLine(cells) {
  return `| ${cells.map((cell) => cell.replaceAll("\\|", "\\ |").replaceAll("|", "\\|")).join(" | ")} |`;
}
function fitted(head, body, maxBytes, foot = []) {
  const rest = (count2) => `\u2026and ${grouped(count2)} more${hasArtifacts() ? " in the run's artifact" : ""}.`;
  let room = maxBytes - Buffer.byteLength(blocks([...head, ...foot].join("\n"), rest(body.length)));
  const shown = [];
  for (const line of body) {
    room -= Buffer.byteLength(line) + 2;
    if (room < 0) break;
    shown.push(line);
  }
  const lines = shown.length > 0 ? [...head, ...shown, ...foot] : [];
  return blocks(lines.join("\n"), shown.length < body.length ? rest(body.length - shown.length) : "");
}

// src/summary/parts.ts
var import_node_path = __toESM(require("node:path"), 1);

// src/model/speed.ts
function isForLatency({ goal }) {
  return goal === "latency";
}
function timingsOf({ objects }) {
  return objects.flatMap(({ input, latency: latency2 = [] }) => latency2.map((timing2) => ({ ...timing2, object: input })));
}
function isMeasurable({ verdict }) {
  return verdict === "faster" || verdict === "slower";
}
function isMeasured(timing2) {
  return isMeasurable(timing2) || timing2.verdict === "no measurable change";
}
function sum(pairs) {
  const total = { before: 0, after: 0 };
  for (const [before, after] of pairs) {
    if (typeof before !== "number" || typeof after !== "number") continue;
    total.before += before;
    total.after += after;
  }
  return total;
}
function speedOf(timings) {
  const measured = timings.filter(isMeasured);
  const isEstimate = !measured.some(
    (timing2) => Boolean(timing2.workload) || Boolean(timing2.captured) || isMeasurable(timing2)
  );
  const times = isEstimate ? timings.map((timing2) => [timing2.estimate_before, timing2.estimate_after]) : measured.map((timing2) => [
    timing2.nanoseconds_before,
    isMeasurable(timing2) ? timing2.nanoseconds_after : timing2.nanoseconds_before
  ]);
  return {
    time: sum(times),
    isEstimate,
    calls: sum(timings.map((each) => [each.calls_before?.total, each.calls_after?.total]))
  };
}

// src/workflow/urls.ts
function manualUrl(name) {
  const { GITHUB_SERVER_URL: server, GITHUB_ACTION_REPOSITORY: action, GITHUB_ACTION_REF: ref } = process.env;
  return server && action && ref ? `${server}/${action}/blob/${ref}/docs/${name}` : "";
}

// src/summary/parts.ts
var MAIN_TABLE_BYTES = 560 * 1024;
var SECTION_BYTES = 80 * 1024;
var SHOWN_NAMES = 6;
var OBJECT_COLUMN = { title: "Object", cell: ({ object: object2 }) => code(object2) };
var PROGRAM_COLUMN = { title: "Program", cell: ({ name }) => code(name) };
function names(all) {
  const rest = all.length > SHOWN_NAMES ? ` and ${grouped(all.length - SHOWN_NAMES)} more` : "";
  return all.slice(0, SHOWN_NAMES).map(code).join(", ") + rest;
}
function objectLabel({ objects }, object2) {
  const name = import_node_path.default.basename(object2);
  const hasNamesake = objects.some(({ input }) => input !== object2 && import_node_path.default.basename(input) === name);
  return code(hasNamesake ? import_node_path.default.normalize(object2) : name);
}
function programLabel(check, { object: object2, name }) {
  const hasNamesake = check.objects.some(
    ({ input, programs }) => input !== object2 && programs.some((each) => each.name === name)
  );
  return code(name) + (hasNamesake ? ` in ${objectLabel(check, object2)}` : "");
}
function lineLabel({ file, line }) {
  return code(`${import_node_path.default.posix.basename(file)}:${line}`);
}
function about(results, sentences) {
  return results.flatMap((result) => sentences(result).map((sentence) => `${code(result.name)}: ${sentence}`));
}
function assumptionsOf({ assumptions }) {
  return assumptions.map(prose);
}
function timeChange(timing2) {
  return isMeasurable(timing2) ? relativeChange(timing2.nanoseconds_before ?? 0, timing2.nanoseconds_after ?? 0) : "";
}
function withChange(value, change2) {
  return change2 ? `${value}&nbsp;(${change2})` : value;
}
function figure(value) {
  return typeof value === "number" ? grouped(value) : "\u2013";
}
function runLink(url2, contents2 = "the reports and the objects") {
  return url2 && (contents2 && hasArtifacts() ? `[The run](${url2}) has ${contents2}.` : `See [the run](${url2}).`);
}
function manualLink(name) {
  const url2 = manualUrl(name);
  return url2 ? `[The manual](${url2})` : `bpftrim's \`docs/${name}\``;
}
function footer(report, details) {
  return `<sub>bpftrim ${prose(report.engine)}. A slot is 8 bytes of code, and a program's slots include its subprograms. ${details}</sub>`;
}

// src/summary/coverage.ts
var SHOWN_CAUSES = 2;
function coverageColumn(rows, coverageOf) {
  return rows.some(coverageOf) ? [{ title: "Walked", cell: (row) => coverageCell(coverageOf(row)) }] : [];
}
function coverageCell(coverage2) {
  if (!coverage2) return "\u2013";
  const { percent: percent2, hidden } = coverage2;
  if (hidden.length === 0) return `${percent2}%`;
  const causes = hidden.flatMap(
    ({ kind, cause }) => cause ? [`${kind === "kernel" ? "the kernel's " : ""}${code(cause)}`] : []
  );
  const hasDeadCode = causes.length < hidden.length;
  if (causes.length === 0) return `${percent2}%, the rest is dead`;
  const more = causes.length > SHOWN_CAUSES ? ` and ${causes.length - SHOWN_CAUSES} more` : "";
  return `${percent2}%, the rest is ${hasDeadCode ? "dead or " : ""}behind ${causes.slice(0, SHOWN_CAUSES).join(", ")}${more}`;
}
function coverageSentence({ totals: { coverage_percent: percent2 = 100 } }) {
  return percent2 < 100 ? `Verifiers walked ${percent2}% of all code.` : "";
}
function coverageSection(check, maxBytes) {
  const rows = programsOf(check.objects).filter(({ coverage: coverage2 }) => coverage2 && coverage2.percent < 100);
  const columns = [OBJECT_COLUMN, PROGRAM_COLUMN, ...coverageColumn(rows, ({ coverage: coverage2 }) => coverage2)];
  return folded(coverageSentence(check) || "Code that no verifier walked", table(columns, rows, maxBytes));
}

// src/model/program-key.ts
function programKey({ object: object2, name, program }) {
  return JSON.stringify([object2, name ?? program]);
}
function programCount(entries) {
  return new Set(entries.map(programKey)).size;
}

// src/support/lists.ts
function firstOfEach(items, keyOf) {
  const firsts = /* @__PURE__ */ new Map();
  for (const item of items) if (!firsts.has(keyOf(item))) firsts.set(keyOf(item), item);
  return [...firsts.values()];
}

// src/summary/explanation.ts
var OPEN_EXPLANATIONS = 3;
var UNIT = "verified instruction";
var SHOWN_HOT_SPOTS = 3;
function ranked(check) {
  const failing = new Set(check.findings.filter(isBlocking).map(programKey));
  const grown = new Set(notableGrowth(check).map(({ program }) => programKey(program)));
  const urgencyOf = ({ program, load: load2 }) => {
    if (failing.has(programKey(program))) return load2.loaded ? 2 : 3;
    return Number(
      grown.has(programKey(program)) || load2.undecided === true || !load2.loaded && program.change !== "unchanged"
    );
  };
  const added = (each) => each.load.loaded ? addedWork(each) : Number.MAX_SAFE_INTEGER;
  return explainedLoads(check).map((each) => ({ ...each, urgency: urgencyOf(each) })).sort((a, b) => b.urgency - a.urgency || added(b) - added(a));
}
function explanationSection(check, maxBytes) {
  const all = ranked(check);
  const items = all.map((each) => explanationItem(check, each));
  const open = items.splice(0, Math.min(all.filter(({ urgency }) => urgency > 0).length, OPEN_EXPLANATIONS));
  const shown = list(open, items.length > 0 ? maxBytes * 2 / 3 : maxBytes);
  const title = counted(items.length, open.length > 0 ? "more explanation" : "explanation");
  return blocks(shown, folded(title, list(items, maxBytes - Buffer.byteLength(shown))));
}
function newExplanations(check, programs) {
  const findings = new Map(programs.map((each) => [programKey(each), each.findings]));
  const news = ranked(check).filter(({ program, load: load2 }) => {
    const refusals = findings.get(programKey(program))?.filter(isRefusal);
    if (!refusals) return false;
    return load2.loaded || load2.undecided === true || refusals.length === 0 || !refusals.every(isKnown);
  });
  const distinct = /* @__PURE__ */ new Map();
  for (const each of news) {
    const { cause, refused_at: at } = each.explanation;
    const { configuration, rodata } = each.load;
    const key = at?.line ? JSON.stringify([cause, at.file, at.line, each.kernels, configuration, rodata]) : each;
    const first = distinct.get(key);
    if (!first) distinct.set(key, each);
    else if (first.program !== each.program) first.others = (first.others ?? 0) + 1;
  }
  return [...distinct.values()];
}
function explanationItem(check, explained) {
  const { cause, refused_at, advice, lacks_source } = explained.explanation;
  const origin = originOf(explained.explanation);
  const details = [
    cause && `**Cause:** ${proseWithCode(cause)}`,
    refused_at && `**Refused at** ${placeText(refused_at)}`,
    origin && `**Goes back to** ${placeText(origin)}`,
    advice && `**Change:** ${proseWithCode(advice)}`,
    ...topHotSpots(explained).map(hotSpotText),
    explained.others && `The same goes for ${counted(explained.others, "other program")}.`,
    lacks_source && "Compile with `-g` to get source lines."
  ];
  return [heading(check, explained), ...details.filter(Boolean)].join("\n  - ");
}
function topHotSpots({ program, explanation: { hot_spots = [] } }) {
  const added = (spot) => spot.instructions - (spot.base_instructions ?? spot.instructions);
  const spots = hot_spots.map((spot) => spot.function === program.name ? { ...spot, function: void 0 } : spot).filter((spot) => spot.kind !== "function" || spot.function);
  const byAdded = (a, b) => added(b) - added(a);
  const grown = firstOfEach(
    spots.filter((spot) => added(spot) > 0).sort(byAdded),
    (spot) => spot.kind === "function" ? hotSpotText(spot) : placeText(spot)
  );
  if (grown.length === 0) return firstOfEach(spots, ({ kind }) => kind);
  const newLine = grown.filter(({ kind }) => kind === "line").slice(0, 1);
  return [.../* @__PURE__ */ new Set([...newLine, ...grown])].slice(0, SHOWN_HOT_SPOTS).sort(byAdded);
}
function heading(check, { program, load: load2, kernels }) {
  const subject = `**${programLabel(check, program)}**`;
  const setting = paragraph(
    `on ${names(kernels)}`,
    load2.configuration === "default" ? "" : `under ${code(load2.configuration)}`,
    load2.rodata ? `with ${code(`.rodata ${load2.rodata}`)}` : ""
  );
  if (load2.undecided) return `${subject} is undecided ${setting}`;
  if (!load2.loaded) {
    const heldBack = load2.rodata ? [] : [...new Set(Object.values(program.holds_back ?? {}).flat())];
    return `${subject} does not load ${setting}${heldBack.length > 0 ? `, and holds back ${names(heldBack)}` : ""}`;
  }
  const change2 = workChange(program, load2);
  if (!change2 || change2.before === change2.after)
    return `${subject} takes ${counted(load2.verified_instructions ?? 0, UNIT)} ${setting}`;
  const { before, after } = change2;
  return `${subject} takes ${fromTo(before, after, UNIT)} (${relativeChange(before, after)}) ${setting}`;
}
function placeText({ file, line, function: within, slot, text: text2 }) {
  const place2 = file && line ? lineLabel({ file, line }) : `instruction ${slot ?? "?"}`;
  return `${place2}${within ? ` in ${code(within)}` : ""}${text2 ? `: ${code(text2)}` : ""}`;
}
function hotSpotText(spot) {
  const { kind, instructions, base_instructions: before } = spot;
  const added = instructions - (before ?? instructions);
  const subject = kind === "function" && spot.function ? code(spot.function) : `at ${placeText(spot)}`;
  return `${added > 0 ? `**${signed(added)}**` : grouped(instructions)} for the ${prose(kind)} ${subject}`;
}

// src/summary/fusion.ts
var import_node_path2 = __toESM(require("node:path"), 1);
function fusionSection(report, maxBytes) {
  if (!report) return "";
  const rows = report.fusions.map((fusion2) => ({
    ...fusion2,
    object: report.objects.find(({ output }) => fusion2.files.includes(output))
  }));
  const programs = report.fusions.filter((fusion2) => fusion2.kind !== "seccomp");
  const warnings = [...about(report.fusions, warningsOf), ...refusalsOf(report)];
  const notes = [...about(report.fusions, assumptionsOf), ...about(report.fusions, notesOf)];
  return page(
    [
      [() => `**${counted(rows.length, "fusion")}**, proved.`],
      [(room) => table(COLUMNS, rows, room), 3],
      [(room) => list(warnings, room), 2],
      [(room) => fixedSlots(programs, room), 2],
      [(room) => folded("What the fusions assume, and leave", list(notes, room)), 2]
    ],
    maxBytes
  );
}
function fixedSlots(results, room) {
  const slots = results.flatMap(({ name, fixed_slots }) => fixed_slots.map((each) => ({ ...each, name })));
  return folded("Slots that are now fixed", table(SLOT_COLUMNS, slots, room));
}
function contents(fusion2) {
  return fusion2.kind === "seccomp" ? names(fusion2.inputs.map((file) => import_node_path2.default.posix.basename(file))) : runsOf(fusion2);
}
function runsOf(fusion2) {
  const runs = fusion2.runs.slice(0, SHOWN_NAMES).map(({ name, members }) => `${code(name)} holds ${names(members)}`);
  const rest = fusion2.runs.length - runs.length;
  return [...runs, ...rest > 0 ? [counted(rest, "more program")] : []].join("; ") || "nothing";
}
function size(row) {
  if (row.kind === "seccomp") return fromTo(row.before.instructions, row.after.instructions, "instruction");
  const sum2 = (figure2) => row.runs.reduce((total, run) => total + figure2(run), 0);
  const after = sum2(({ name, slots_after }) => {
    const program = row.object?.programs.find((each) => each.name === name);
    return program?.slots_before === slots_after ? program.slots_after : slots_after;
  });
  const before = sum2(({ slots_before }) => slots_before);
  return fromTo(before, after, "slot");
}
function kindOf(fusion2) {
  if (fusion2.kind === "seccomp") return "seccomp";
  return fusion2.hook ? `${prose(fusion2.hook)} chain` : "tail calls";
}
var COLUMNS = [
  { title: "Fusion", cell: ({ files }) => names(files.map((file) => import_node_path2.default.posix.basename(file))) },
  { title: "Kind", cell: kindOf },
  { title: "Fused", cell: contents },
  { title: "Size", numeric: true, cell: size }
];
var SLOT_COLUMNS = [
  { title: "Fusion", cell: ({ name }) => code(name) },
  { title: "Slot", cell: ({ map, first, last }) => code(`${map}:${first}${last > first ? `-${last}` : ""}`) },
  { title: "Fixed as", cell: ({ program }) => program ? code(program) : "empty" }
];
function warningsOf(fusion2) {
  if (fusion2.kind !== "seccomp")
    return fusion2.cuts.map(
      ({ run, before, reason: reason2 }) => `${code(run)} is cut before ${code(before)}. With that, ${prose(reason2)}`
    );
  return fusion2.outputs.flatMap(
    ({ output, cut }) => cut ? [`cut after ${code(import_node_path2.default.posix.basename(output))}: ${prose(cut)}. Install all parts, in order.`] : []
  );
}
function refusalsOf({ objects }) {
  return objects.flatMap(
    ({ output, programs }) => programs.flatMap(
      ({ name, kernels }) => kernels.filter(({ after }) => !after.loaded).map(({ kernel }) => `${code(import_node_path2.default.posix.basename(output))}: ${code(name)} does not load on ${code(kernel)}`)
    )
  );
}
function notesOf(fusion2) {
  if (fusion2.kind === "seccomp") return fusion2.warnings.map(prose);
  return [
    ...fusion2.kept_calls.map(
      ({ caller, slot, reason: reason2 }) => `${code(caller)} still tail-calls ${code(slot)}: ${prose(reason2)}`
    ),
    ...fusion2.notes.map(prose)
  ];
}

// src/model/gains.ts
function loadPairs2({ objects }) {
  return programsOf(objects).flatMap(
    ({ object: object2, name, kernels, configurations }) => (configurations ?? [{ name: "default", unknown_rodata: false, kernels }]).filter(({ unknown_rodata }) => !unknown_rodata).flatMap((each) => each.kernels.map((pair) => ({ object: object2, name, configuration: each.name, ...pair })))
  );
}
function rescues(pairs) {
  return pairs.filter(({ before, after }) => after.loaded && !before.loaded);
}
function totalWork(pairs) {
  const both = pairs.filter(({ before, after }) => before.loaded && after.loaded);
  const sum2 = (side) => both.reduce((total, pair) => total + (pair[side].verified_instructions ?? 0), 0);
  return { before: sum2("before"), after: sum2("after") };
}
function isForVerifier({ goal, kernels }) {
  return goal === "verifier" && kernels.length > 0;
}
function goalTotals(report) {
  return isForVerifier(report) ? totalWork(loadPairs2(report)) : totalSlots(report);
}
function goalUnit(report) {
  return isForVerifier(report) ? "verified instruction" : "slot";
}

// src/summary/speed.ts
function speedText(report) {
  const { time: time2, isEstimate, calls } = speedOf(timingsOf(report));
  const share = percentage(time2.before - time2.after, time2.before);
  const fewer = calls.after < calls.before ? `${percentage(calls.before - calls.after, calls.before)} fewer calls` : "";
  if (time2.after >= time2.before) return fewer && `run with ${fewer}`;
  return `${isEstimate ? "an estimated " : ""}${share} faster${fewer && `, with ${fewer}`}`;
}
function nanoseconds(time2) {
  return `${time2.toFixed(1)}&nbsp;ns`;
}
function timeCell(timing2) {
  const { nanoseconds_before: before, nanoseconds_after: after, verdict } = timing2;
  if (before === null || after === null) return "\u2013";
  const remark = verdict === "estimate" ? "estimate" : "within noise";
  return withChange(
    `${before.toFixed(1)} \u2192 ${nanoseconds(after)}`,
    isMeasurable(timing2) ? `**${timeChange(timing2)}**` : remark
  );
}
function callsCell({ calls_before: before, calls_after: after }) {
  if (!before || !after) return "\u2013";
  return before.total === after.total ? grouped(after.total) : `${grouped(before.total)} \u2192 **${grouped(after.total)}**`;
}
function speedTable(report, maxBytes) {
  const saving = (timing2) => (timing2.nanoseconds_before ?? 0) - (timing2.nanoseconds_after ?? 0);
  const rows = isForLatency(report) ? timingsOf(report).sort((a, b) => saving(b) - saving(a)) : [];
  const columns = [
    OBJECT_COLUMN,
    PROGRAM_COLUMN,
    { title: "Workload", cell: ({ workload, captured }) => workload ? code(workload) : captured ? "`packets`" : "\u2013" },
    { title: "Time per run", numeric: true, cell: timeCell },
    { title: "Calls per run", numeric: true, cell: callsCell }
  ];
  return table(columns, rows, maxBytes);
}
function runsOf2({ check }) {
  return programsOf(check.objects).flatMap(
    ({ object: object2, name, runs = [] }) => runs.map((run) => ({ ...run, object: object2, name }))
  );
}
function hasChanged({ calls, time: time2 }) {
  return Boolean(calls.changed) || Boolean(time2.changed);
}
function runCalls({ calls: { value, growth = 0, changed } }) {
  return value === void 0 ? "not run" : withChange(grouped(value), changed ? `**${signed(growth)}**` : "");
}
function runTime({ time: { value, base = 0, growth = 0, changed } }) {
  if (value === void 0) return "not timed";
  return withChange(nanoseconds(value), changed ? `**${relativeChange(base, base + growth)}**` : "");
}
function runsTable(review2, maxBytes, runs = runsOf2(review2)) {
  const rows = [...runs].sort((a, b) => Number(hasChanged(b)) - Number(hasChanged(a)));
  const keyOf = ({ object: object2, name, workload }) => JSON.stringify([object2, name, workload]);
  const gains = new Map((review2.optimize ? timingsOf(review2.optimize) : []).map((timing2) => [keyOf(timing2), timing2]));
  const optimized = (row) => {
    const timing2 = gains.get(keyOf(row));
    const calls = timing2?.calls_after ? `${grouped(timing2.calls_after.total)}&nbsp;calls` : "";
    const time2 = timing2 && timeChange(timing2);
    return [time2 && `${time2}&nbsp;time`, calls].filter(Boolean).join(", ") || "\u2013";
  };
  const columns = [
    { title: "Workload", cell: ({ workload }) => code(workload) },
    ...new Set(rows.map(({ object: object2 }) => object2)).size > 1 ? [OBJECT_COLUMN] : [],
    PROGRAM_COLUMN,
    { title: "Kernel", cell: ({ kernel }) => code(kernel) },
    { title: "Calls per run", numeric: true, cell: runCalls },
    { title: "Time per run", numeric: true, cell: runTime },
    ...gains.size > 0 ? [{ title: "Optimized", numeric: true, cell: optimized }] : []
  ];
  return table(columns, rows, maxBytes);
}

// src/summary/optimize.ts
function rescuedText(report) {
  return loadsText(rescues(loadPairs2(report)));
}
function loadsText(loads) {
  const kernels = /* @__PURE__ */ new Map();
  for (const { name, kernel } of loads) kernels.set(name, (kernels.get(name) ?? /* @__PURE__ */ new Set()).add(kernel));
  const shown = [...kernels].slice(0, SHOWN_NAMES).map(([name, gained]) => `${code(name)} on ${names([...gained])}`);
  return shown.join("; ") + (kernels.size > SHOWN_NAMES ? `; and ${grouped(kernels.size - SHOWN_NAMES)} more` : "");
}

// src/summary/baseline.ts
function abbreviated(commit2) {
  return commit2.slice(0, 7);
}
function baseName(baseline2) {
  return baseline2?.commit ? abbreviated(baseline2.commit) : "the base";
}
function baselineNote(baseline2) {
  if (baseline2?.inPlaceOf && baseline2.commit) {
    const [base, used] = [abbreviated(baseline2.inPlaceOf), abbreviated(baseline2.commit)];
    return alert(
      "NOTE",
      `No run has saved figures for the base, ${base}, so the baseline is its ancestor ${used}. What changed between the two counts towards this change. ` + (baseline2.problem ? `${prose(baseline2.problem)}.` : "`base-command` avoids that.")
    );
  }
  if (baseline2?.source !== "none") return "";
  const cause = baseline2.problem ? `${prose(baseline2.problem)}.` : `No run has saved figures for ${baseName(baseline2)}. That takes a run on a push with the same \`objects\`, \`kernels\` and \`config\`. \`base-command\` does without.`;
  return alert(
    "NOTE",
    `**There is no baseline**, so growth is not judged, and no refusal is known to be old. ${cause}`
  );
}

// src/workflow/inputs.ts
var COUNT = String.raw`(?:0|[1-9]\d{0,8}|[1-9]\d{0,2}(?:[,_]\d{3}){1,2})`;
var PERCENT = String.raw`\d{1,4}(?:\.\d{1,2})?%`;
var MAXIMUM = {
  syntax: String.raw`\+?${COUNT}|\+?${PERCENT}|\+${PERCENT} or \+${COUNT}|\+${COUNT} or \+${PERCENT}`,
  examples: "400, +20, +5%, +5% or +50, or NAME:400"
};
var MINIMUM = { syntax: String.raw`100%|\d{1,2}(?:\.\d{1,2})?%`, examples: "90% or NAME:90%" };
var BUDGET_INPUTS = [
  { input: "max-instructions", metric: "instructions", ...MAXIMUM },
  { input: "max-verifier-work", metric: "verified-instructions", ...MAXIMUM },
  { input: "min-coverage", metric: "coverage", ...MINIMUM }
];

// src/summary/findings.ts
var OPEN_FINDINGS = 5;
function isAcceptedGrowth({ kind }) {
  return kind === "accepted-growth";
}
function qualifiesVerdict({ kind, rodata }) {
  return Boolean(rodata) || kind === "unverified" || kind === "ambiguous" || kind === "unmeasured";
}
function mostTelling(findings) {
  const kindKey = ({ kind, origin, rodata }) => JSON.stringify([kind, origin, Boolean(rodata)]);
  const keys = [({ kind }) => kind, kindKey, programKey];
  return [.../* @__PURE__ */ new Set([...keys.flatMap((key) => firstOfEach(findings, key)), ...findings])];
}
function findingItems({ check }, { isGitLab }, findings) {
  return findings.map(({ object: object2, program, message, origin }) => {
    const [, metric] = /^--budget (?:.*:)?([\w-]+)=[^=]*$/.exec(origin ?? "") ?? [];
    const rule = BUDGET_INPUTS.find((each) => !isGitLab && each.metric === metric)?.input ?? origin;
    const subject = program ? `${programLabel(check, { object: object2 ?? "", name: program })}: ` : "";
    return `${subject}${prose(message)}${rule ? ` (${code(rule)})` : ""}`;
  });
}
function labelHint({ check, growthLabel, isEnforced }, { isGitLab }) {
  if (!growthLabel || growthLabel.isSet || !isEnforced) return "";
  const failing = programsOf(check.objects).flatMap(({ budgets }) => budgets.filter(isFailing));
  if (!failing.some(isOnGrowth)) return "";
  const rerun = isGitLab ? " and run a new pipeline" : "";
  const rest = failing.every(isOnGrowth) ? "" : " It does not lift fixed limits.";
  return `If the growth is intended, add the label ${code(growthLabel.name)}${rerun} to accept it.${rest}`;
}
function acceptance({ growthLabel }) {
  return `**The label${growthLabel ? ` ${code(growthLabel.name)}` : ""} accepted this growth:**`;
}

// src/summary/assembly.ts
var import_node_path3 = __toESM(require("node:path"), 1);
var ASSEMBLY_FILE = "bpftrim-steps.html";
var HEAD = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>bpftrim: the optimizer's steps</title>
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
summary { cursor: pointer; padding: .4rem 0 }
table { border-collapse: collapse; margin: .5rem 0 }
th, td { padding: .1rem .6rem; text-align: left; vertical-align: top; border-bottom: 1px solid #8884 }
td:first-child { text-align: right }
code, pre { font: 13px/1.5 ui-monospace, monospace }
pre { overflow-x: auto }
pre > * { display: block; padding: 0 .5rem; text-decoration: none }
pre > b { margin-top: .7rem; background: #58f2 }
pre > i { opacity: .75 }
del { background: #f553 }
ins { background: #2b53 }
</style>`;
var GAIN = /^# (-?\d+) (.+?:\d+) \((.*?)\)(?:: (.*))?$/;
var STEP = /^@@ (.*?) in (.*) @@$/;
function assemblyPage(review2) {
  if (review2.diffs.length === 0) return "";
  const changed = programsOf(review2.check.objects).filter(({ change: change2 }) => change2 === "changed" || change2 === "new");
  const touched = review2.diffs.filter((diff) => changed.some((program) => isIn(diff, program)));
  const others = review2.diffs.filter((diff) => !touched.includes(diff));
  const part = (title, diffs, isOpen) => diffs.length > 0 ? [`<h2>${title}</h2>`, ...diffs.map((diff) => groupSection(review2, diff, isOpen))] : [];
  return [
    HEAD,
    "<h1>The optimizer's steps</h1>",
    "<p>Each step is proved to keep the behaviour. Programs that share functions are listed together. A slot is 8 bytes of code.</p>",
    ...part("Programs that this change touches", touched, touched.length === 1),
    ...part(touched.length > 0 ? "Other programs" : "Programs", others, review2.diffs.length === 1),
    ""
  ].join("\n");
}
function escaped(text2) {
  return printable(text2).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
function element(name, text2) {
  return `<${name}>${escaped(text2)}</${name}>`;
}
function isIn(diff, { object: object2, name }) {
  return diff.object === object2 && (diff.group === name || diff.lines.some((line) => line.endsWith(` in ${name} @@`)));
}
function groupSection({ optimize }, diff, isOpen) {
  const programs = programsOf(optimize?.objects ?? []).filter((program) => isIn(diff, program));
  const sizes2 = programs.map(
    (each) => `<b>${element("code", each.name)}</b> (${fromTo(each.slots_before, each.slots_after, "slot")})`
  );
  const gains = diff.lines.flatMap((line) => {
    const [, slots, place2 = "", causes = "", text2] = GAIN.exec(line) ?? [];
    return slots ? [{ slots, place: place2, causes, text: text2 }] : [];
  });
  const reported = new Map(
    programs.flatMap((program) => program.gains ?? []).map(({ file, line, text: text2 }) => [`${import_node_path3.default.posix.basename(file ?? "")}:${line ?? 0}`, text2?.trim() ?? ""])
  );
  const isCurrent = gains.every(({ place: place2 }) => reported.has(place2));
  const texts = new Map(isCurrent ? reported : []);
  for (const { place: place2, text: text2 } of gains) if (text2) texts.set(place2, text2);
  const rows = gains.map(({ slots, place: place2, causes }) => {
    const cells = [escaped(slots), element("code", place2), element("code", texts.get(place2) ?? ""), escaped(causes)];
    return `<tr><td>${cells.join("<td>")}`;
  });
  const lines = diff.lines.filter((line) => !GAIN.test(line));
  const steps = counted(lines.filter((line) => STEP.test(line)).length, "step");
  return [
    `<details${isOpen ? " open" : ""}>`,
    `<summary>${sizes2.join(", ") || element("code", diff.group)} in ${element("code", diff.object)}: ${steps}</summary>`,
    "<details><summary>Slots saved, by source line</summary>",
    "<table><tr><th>Slots<th>Line<th>Source<th>Kinds of step",
    ...rows,
    "</table></details>",
    `<pre>${lines.map((line) => stepLine(line, texts)).join("")}</pre>`,
    "</details>"
  ].join("\n");
}
function stepLine(line, texts) {
  const rest = line.slice(2);
  if (STEP.test(line)) return element("b", line.replace(STEP, "$1 in $2"));
  if (line.startsWith("# ")) return element("i", [rest, texts.get(rest)].filter(Boolean).join(": "));
  return element(line.startsWith("- ") ? "del" : line.startsWith("+ ") ? "ins" : "span", line);
}

// src/summary/review-parts.ts
var LOG_LINES = 15;
var SHOWN_KERNELS = 8;
var SEARCHING = "The gate is done. The optimizer was still searching when this was written.";
function overview(review2) {
  return paragraph(
    totals(review2),
    coverageSentence(review2.check),
    repairs(review2),
    savings(review2),
    review2.isSearching ? SEARCHING : ""
  );
}
function totals({ check, baseline: baseline2 }) {
  const programs = programsOf(check.objects);
  const { slots } = check.totals;
  if (!check.base) return `**${counted(slots, "slot")}** in ${counted(programs.length, "program")}.`;
  const against = baseline2?.source === "objects" ? "`base-objects`" : baseName(baseline2);
  const changed = programs.filter(({ change: change3 }) => change3 !== "unchanged").length + check.base.removed.length;
  if (changed === 0) return `No program changed against ${against}.`;
  const change2 = slots - check.base.slots;
  const share = change2 === 0 ? "" : relativeChange(check.base.slots, slots);
  const size2 = `${signed(change2)} ${Math.abs(change2) === 1 ? "slot" : "slots"}${share && ` (${share})`}`;
  const all = programs.length + check.base.removed.length;
  return `**${size2}** against ${against}, in ${grouped(changed)} of ${counted(all, "program")}.`;
}
function repairs({ optimize }) {
  const rescued = optimize && rescuedText(optimize);
  return rescued ? `**Optimizing would repair** ${rescued}.` : "";
}
function savings({ optimize }) {
  if (!optimize) return "";
  if (isForLatency(optimize)) {
    const gain2 = speedText(optimize);
    const size2 = fromTo(optimize.totals.slots_before, optimize.totals.slots_after, "slot");
    return gain2 && `Optimizing would make the programs **${gain2}**, at ${size2}.`;
  }
  const { before, after } = goalTotals(optimize);
  if (after >= before) return "";
  const saved = counted(before - after, goalUnit(optimize));
  return `Optimizing would save **${saved} (${percentage(before - after, before)})** in all.`;
}
function logSection(rows, maxBytes) {
  return folded("The verifier's log", fenced("text", rows.flatMap(verifierLog), maxBytes));
}
function verifierLog({ object: object2, name, head }) {
  const refusal = head && [...head.kernels, ...head.rodata_loads].find(({ loaded, log }) => !loaded && log);
  if (!refusal?.log) return [];
  const setting = refusal.kernel + (refusal.rodata ? ` with .rodata ${refusal.rodata}` : "");
  return [`=== ${object2}: ${name} on ${setting}`, ...refusal.log.trimEnd().split("\n").slice(-LOG_LINES)];
}
function reviewFooter({ check, label, isSearching, diffs }, origin) {
  const releases = check.kernels.slice(0, SHOWN_KERNELS).map(({ release, emulated }) => code(release) + (emulated ? " (emulated)" : ""));
  const assembly = diffs.length > 0 ? `the assembly in ${code(ASSEMBLY_FILE)}` : "";
  const details = paragraph(
    releases.length > 0 ? `Verifier cost is in verified instructions, on Linux ${releases.join(", ")}.` : "No kernel loaded these programs.",
    `Job ${code(label)}${origin.commit ? ` at ${abbreviated(origin.commit)}` : ""}.`,
    origin.isRelayed ? "The figures are as the pull request's own run reported them." : "",
    origin.isGitLab ? origin.runUrl && `[The job](${origin.runUrl}) has \`summary.md\`${assembly && ` and ${assembly}`}.` : runLink(
      origin.runUrl,
      isSearching ? "" : `the reports${assembly && `, the optimized objects and ${assembly}`}`
    )
  );
  return footer(check, details);
}

// src/summary/review-table.ts
var import_node_path4 = __toESM(require("node:path"), 1);

// src/summary/budget-bar.ts
var BAR_CELLS = 5;
var NEARLY_SPENT = 0.9;
function spanOf(budget) {
  const { limit, allowed } = budget;
  if (isMinimum(budget)) return 100 - allowed;
  if (!isOnGrowth(budget)) return allowed;
  const spans = limit.split(" or ").map((part) => {
    const growth = Number(part.replace(/[^\d.]/g, ""));
    return part.endsWith("%") ? allowed * growth / (100 + growth) : growth;
  });
  return Math.max(...spans);
}
function roomIn(budget) {
  const room = isMinimum(budget) ? budget.value - budget.allowed : budget.allowed - budget.value;
  return isBroken(budget) ? room : Math.max(0, room);
}
function usedShare(budget) {
  const [span, room] = [spanOf(budget), roomIn(budget)];
  if (isBroken(budget)) return budget.accepted ? 2 : Infinity;
  return span > 0 ? Math.max(0, 1 - room / span) : Number(room === 0);
}
function roomText(budget) {
  const { metric, allowed } = budget;
  if (isMinimum(budget)) return `${isBroken(budget) ? "**under**" : "meets"} the minimum of ${allowed}% walked`;
  const distance = Math.abs(roomIn(budget));
  const amount = metric === "time" ? `${distance.toFixed(1)}&nbsp;ns` : grouped(distance);
  const room = isBroken(budget) ? `**${amount}&nbsp;over**` : `${amount}&nbsp;left`;
  return (metric === "instructions" ? room : `${room} (${prose(metric)})`) + (budget.accepted ? ", accepted" : "");
}
function budgetBar({ budgets, unjudged_budgets }) {
  const hard = budgets.filter(({ level }) => level === "fail");
  const [tightest] = [...hard.length > 0 ? hard : budgets].sort((a, b) => usedShare(b) - usedShare(a) || 0);
  if (unjudged_budgets.length > 0 && !(tightest && isBroken(tightest))) return "not&nbsp;judged";
  if (!tightest) return "";
  const share = usedShare(tightest);
  const filled = Math.max(1, Math.round(Math.min(share, 1) * BAR_CELLS));
  const colour = isBroken(tightest) && !tightest.accepted ? "\u{1F7E5}" : share >= NEARLY_SPENT ? "\u{1F7E8}" : "\u{1F7E9}";
  const bar = Array.from({ length: BAR_CELLS }, (_, cell) => cell < filled ? colour : "\u2B1C").join("\u2060");
  return `${bar} ${roomText(tightest)}`;
}

// src/summary/review-table.ts
var MAX_KERNEL_COLUMNS = 8;
function rowsOf(review2) {
  const isNews = (finding2) => finding2.level !== "note" && !isKnown(finding2);
  return allRowsOf(review2).filter((row) => isAtFault(row) || row.findings.some(isNews) || hasOtherFigures(row));
}
function isAtFault({ findings, head }) {
  return findings.some(isBlocking) || head !== void 0 && isUndecided(head);
}
function hasOtherFigures({ head, latency: latency2, findings }) {
  if (!head?.base) return true;
  const { base } = head;
  const loadDiffers = (load2) => {
    const twin = baseLoad(head, load2);
    return twin?.loaded !== load2.loaded || load2.loaded && twin.verified_instructions !== load2.verified_instructions;
  };
  return ["slots", "stack_bytes", "maps"].some((key) => head[key] !== base[key]) || head.kernels.some(loadDiffers) || isWalkedLess(head) || findings.some(isAcceptedGrowth) || latency2.some((timing2) => timing2.cause === "change" && isMeasurable(timing2));
}
function isWalkedLess({ coverage: coverage2, base }) {
  return coverage2 !== void 0 && coverage2.percent <= (base?.coverage?.percent ?? 100) - 1;
}
function allRowsOf({ check, optimize, latency: latency2 }) {
  const results = byProgram(programsOf(optimize?.objects ?? []));
  const findings = byProgram(check.findings.map((each) => ({ ...each, name: each.program })));
  const timings = byProgram(latency2);
  const present = programsOf(check.objects).map((head) => {
    const { object: object2, name } = head;
    const [optimized] = results(head);
    return {
      object: object2,
      name,
      head,
      optimized,
      baseSlots: head.base?.slots,
      findings: findings(head),
      latency: timings(head)
    };
  });
  const gone = (check.base?.removed ?? []).map(({ object: object2, name, slots }) => ({
    object: object2,
    name,
    baseSlots: slots,
    findings: [],
    latency: []
  }));
  const urgency = (row) => {
    if (!isAtFault(row)) return Number(row.findings.some(isAcceptedGrowth));
    return row.findings.filter(isBlocking).some(isRefusal) ? 3 : 2;
  };
  const movement = ({ object: object2, head, baseSlots = 0 }) => {
    const work = head?.kernels.map((load2) => load2.loaded ? addedWork({ program: { ...head, object: object2 }, load: load2 }) : 0);
    return Math.max(Math.abs((head?.slots ?? 0) - baseSlots), ...(work ?? []).map(Math.abs));
  };
  return [...present.filter((row) => row.head?.change !== "unchanged" || isAtFault(row)), ...gone].sort(
    (a, b) => urgency(b) - urgency(a) || movement(b) - movement(a)
  );
}
var BUDGET_COLUMN = { title: "Budget", cell: ({ head }) => head ? budgetBar(head) : "" };
function reviewTable(review2, rows, maxBytes) {
  const { check, optimize } = review2;
  const when = (isShown, title, cell) => isShown ? [{ title, cell, numeric: true }] : [];
  const loads = rows.flatMap(({ head }) => head?.kernels ?? []);
  const kernels = check.kernels.filter(({ name }) => loads.length === 0 || loads.some(({ kernel }) => kernel === name));
  const columns = [
    { title: "Program", cell: (row) => programCell(check, row) },
    ...when(check.base, "Base", ({ baseSlots }) => baseSlots === void 0 ? "new" : grouped(baseSlots)),
    ...when(true, check.base ? "Head" : "Slots", headCell),
    ...when(optimize, "Optimized", optimizedCell),
    ...kernels.slice(0, MAX_KERNEL_COLUMNS).flatMap(({ name }) => when(true, `Verifier ${prose(name)}`, (row) => verifierCell(row, name))),
    ...rows.some(({ head }) => head && isWalkedLess(head)) ? coverageColumn(rows, ({ head }) => head?.coverage) : [],
    ...when(review2.latency.length > 0, "Latency", latencyCell),
    ...rows.some(({ head }) => head && hasBudget(head)) ? [BUDGET_COLUMN] : []
  ];
  return table(columns, rows, maxBytes);
}
function byProgram(items) {
  const groups = /* @__PURE__ */ new Map();
  for (const item of items) {
    const group = groups.get(programKey(item)) ?? [];
    group.push(item);
    groups.set(programKey(item), group);
  }
  return (program) => groups.get(programKey(program)) ?? [];
}
function programCell(check, { object: object2, name, findings, head }) {
  const isWarned = findings.some(({ level }) => level === "warning") || head && isUndecided(head);
  const sign = findings.some(isBlocking) ? "\u274C&nbsp;" : isWarned ? "\u26A0\uFE0F&nbsp;" : "";
  return `${sign}${code(name)} in&nbsp;${objectLabel(check, object2)}${formerly(object2, head)}`;
}
function formerly(object2, head) {
  if (!head?.former) return "";
  const { name, object: home } = head.former;
  const oldName = name === head.name ? "" : ` ${code(name)}`;
  const was = oldName + (import_node_path4.default.basename(home) === import_node_path4.default.basename(object2) ? "" : ` in ${code(home)}`);
  return was && `, was${was}`;
}
function headCell({ head, baseSlots }) {
  if (!head) return "removed";
  const change2 = head.slots - (baseSlots ?? head.slots);
  const moved = (title, key) => {
    const [before, after] = [head.base?.[key], head[key]];
    const isMoved = typeof before === "number" && typeof after === "number" && before !== after;
    return isMoved ? `, ${title}&nbsp;${signed(after - before)}` : "";
  };
  const size2 = wrapping(grouped(head.slots), change2 === 0 ? "" : `**${signed(change2)}**`);
  return size2 + moved("stack", "stack_bytes") + moved("maps", "maps");
}
function wrapping(value, change2) {
  return change2 ? `${value} (${change2})` : value;
}
function optimizedCell({ optimized }) {
  if (!optimized || !isChanged(optimized)) return "\u2013";
  return wrapping(grouped(optimized.slots_after), signed(optimized.slots_after - optimized.slots_before));
}
function verifierCell({ head }, kernel) {
  const loads = head?.kernels.filter((load3) => load3.kernel === kernel) ?? [];
  const rejected = loads.filter(isRejected);
  const isOld = (load3) => {
    const twin = head && baseLoad(head, load3);
    return twin !== void 0 && isRejected(twin);
  };
  const lost = rejected.find((load3) => !isOld(load3));
  if (lost) return `**${lost.outcome ?? "refused"}**`;
  if (rejected[0]) return `still ${rejected[0].outcome ?? "refused"}`;
  if (loads.some(({ undecided }) => undecided)) return "**undecided**";
  if (loads.some(({ loaded }) => !loaded)) return "unverified";
  const [load2] = loads.sort((a, b) => (b.verified_instructions ?? 0) - (a.verified_instructions ?? 0));
  const { before = 0, after = 0 } = (head && load2 && workChange(head, load2)) ?? {};
  const change2 = before === after ? "" : relativeChange(before, after);
  return wrapping(figure(load2?.verified_instructions), loads.some(isOld) ? "**now loads**" : change2);
}
function latencyCell({ latency: latency2 }) {
  const change2 = latency2.find(({ cause }) => cause === "change");
  const gain2 = latency2.find(({ cause }) => cause === "optimization");
  const head = change2?.nanoseconds_after ?? gain2?.nanoseconds_before;
  if (typeof head !== "number") return "\u2013";
  const [changed, gained] = [change2 ? timeChange(change2) : "", gain2 ? timeChange(gain2) : ""];
  const isEstimate = (change2 ?? gain2)?.verdict === "estimate";
  const time2 = withChange(`${head.toFixed(1)}&nbsp;ns`, isEstimate ? "estimate" : changed);
  const [baseCalls, calls] = [change2?.calls_before?.total, (change2?.calls_after ?? gain2?.calls_before)?.total];
  const more = typeof calls === "number" ? calls - (baseCalls ?? calls) : 0;
  const made = typeof calls === "number" ? withChange(`${grouped(calls)}&nbsp;calls`, more ? signed(more) : "") : "";
  return [time2, made, gained && `optimized&nbsp;${gained}`].filter(Boolean).join(", ");
}

// src/summary/source-lines.ts
var import_node_path5 = __toESM(require("node:path"), 1);
var LEAST_SLOTS = { grown: 2, old: 5 };
var ADVICE = [
  {
    causes: ["merge-loads", "merge-stores", "merge-zeroing"],
    text: "Memory is accessed in small pieces. Use wider types where the alignment allows."
  },
  {
    causes: ["merge-tails", "share-code", "merge-guards"],
    text: "Several paths have a copy of the same code. Let them share one."
  },
  {
    causes: ["reuse", "reuse-address", "reuse-setting", "repeated-load", "call-reuse"],
    text: "A value is read or computed again. Keep it in a variable."
  },
  { causes: ["fold-branch"], text: "The outcome of a test is known already. Leave it out." },
  {
    causes: ["spill", "coalesce-spill", "remake-pointer"],
    text: "Values go to the stack and back. Compute them nearer to their use."
  },
  { causes: ["zero-extend"], text: "Widening a 32-bit value takes several instructions. Try a 64-bit variable." },
  { causes: ["swap-bytes"], text: "Bytes are swapped one by one. Use `bpf_ntohl` and its kin." }
];
function grownLines(rows) {
  return rows.flatMap((row) => {
    const { head, baseSlots = Infinity } = row;
    const lines = head && head.slots > baseSlots ? head.growth : [];
    return lines.map((line) => ({ ...line, row, added: line.slots - line.base_slots }));
  }).sort((a, b) => b.added - a.added);
}
function growthTable(check, lines, maxBytes) {
  const columns = [
    { title: "Program", cell: ({ row }) => programLabel(check, row) },
    { title: "Slots", numeric: true, cell: ({ added }) => signed(added) },
    { title: "Line", cell: lineLabel },
    { title: "Source", cell: ({ text: text2 }) => code(text2) }
  ];
  return table(columns, lines, maxBytes);
}
function lineKey({ file, line, text: text2 }) {
  return JSON.stringify([import_node_path5.default.posix.basename(file), line, text2.trim()]);
}
function cheaperLines(rows) {
  const all = rows.filter(({ head }) => head?.change === "changed" || head?.change === "new").flatMap((row) => ADVICE.flatMap((advice) => linesWith(advice, row))).filter(({ slots, hasGrown }) => slots >= LEAST_SLOTS[hasGrown ? "grown" : "old"]).sort((a, b) => Number(b.hasGrown) - Number(a.hasGrown) || b.slots - a.slots);
  return firstOfEach(all, lineKey);
}
function linesWith({ causes, text: advice }, row) {
  const grown = new Set(row.head?.growth.map(lineKey));
  const lines = /* @__PURE__ */ new Map();
  for (const { file, line, text: text2, cause, slots } of row.optimized?.gains ?? []) {
    if (!file || !line || !causes.includes(cause ?? "")) continue;
    const source = { file, line, text: text2 ?? "" };
    const key = lineKey(source);
    lines.set(key, { ...source, row, advice, slots: slots + (lines.get(key)?.slots ?? 0), hasGrown: grown.has(key) });
  }
  return [...lines.values()];
}
function adviceSection(check, lines, maxBytes) {
  const lineText = (each) => {
    const source = lineLabel(each) + (each.text ? `: ${code(each.text)}` : "");
    return `**${counted(each.slots, "slot")}** of ${programLabel(check, each.row)} at ${source}`;
  };
  const items = [...new Set(lines.map(({ advice }) => advice))].map(
    (advice) => [advice, ...lines.filter((each) => each.advice === advice).map(lineText)].join("\n  - ")
  );
  const title = "**Lines that could be cheaper**, with what the optimizer saves on each:";
  return items.length > 0 ? blocks(title, list(items, maxBytes)) : "";
}

// src/summary/specialization.ts
function specializationSection(report, maxBytes) {
  if (!report) return "";
  const all = report.specializations;
  const caveats = [...about(all, dutiesOf), ...about(all, assumptionsOf), ...about(all, notesOf2)];
  const lookups = all.flatMap(({ name, lookups: lookups2 }) => lookups2.map((lookup) => ({ ...lookup, name })));
  const fusions = all.flatMap(({ name, fusion: fusion2 }) => fusion2 ? [{ ...fusion2, name }] : []);
  return page(
    [
      [() => `**${counted(all.length, "specialization")}**, proved under the assumptions below.`],
      [(room) => table(COLUMNS2, all, room), 2],
      [(room) => list(caveats, room), 4],
      [(room) => fixedSlots(fusions, room), 2],
      [(room) => folded("What became of each lookup", table(LOOKUP_COLUMNS, lookups, room)), 2]
    ],
    maxBytes
  );
}
function usedMaps({ maps }) {
  return names(maps.filter(({ cover }) => cover && cover !== "unused").map(({ name }) => name)) || "none";
}
function change(timing2) {
  const { verdict, nanoseconds_before: before, nanoseconds_after: after } = timing2;
  if (before === null || after === null) return "not measured";
  return `${before.toFixed(1)} \u2192 ${after.toFixed(1)} ns (${timeChange(timing2) || prose(verdict)})`;
}
function time({ gain: gain2 }) {
  const measured = gain2.programs.filter((program) => program.measured);
  const shown = measured.map((each) => `${gain2.programs.length > 1 ? `${code(each.name)} ` : ""}${change(each)}`);
  return shown.join("; ") || "not measured";
}
var COLUMNS2 = [
  { title: "Specialization", cell: ({ name }) => code(name) },
  { title: "Maps built in", cell: usedMaps },
  {
    title: "Size",
    numeric: true,
    cell: ({ slots_compiled, slots_optimized }) => fromTo(slots_compiled, slots_optimized, "slot")
  },
  { title: "Time per packet", numeric: true, cell: time }
];
var LOOKUP_COLUMNS = [
  { title: "Specialization", cell: ({ name }) => code(name) },
  { title: "Lookup", cell: (lookup) => code(lookup.source ?? `${lookup.function}+${lookup.slot}`) },
  { title: "Map", cell: ({ map }) => code(map) },
  { title: "Passes", cell: ({ passes, reason: reason2 }) => names(passes) || `none: ${prose(reason2 ?? "")}` },
  { title: "Answered", numeric: true, cell: ({ passes, answered }) => passes[0] ? percentage(answered, 1) : "\u2013" }
];
function dutiesOf({ guarded_maps }) {
  if (guarded_maps.length === 0) return [];
  return [
    `**The control plane must arm it**, and disarm it before each write to ${names(guarded_maps)}. Until it is armed, it gains nothing on those maps. ${manualLink("specialize.md#arm-the-guard")} has the calls.`
  ];
}
function notesOf2({ fusion: fusion2, gain: gain2, maps, warnings }) {
  const unmeasured = gain2.programs.filter(({ measured }) => !measured);
  const isTimed = unmeasured.length < gain2.programs.length;
  return [
    ...fusion2?.runs.length ? [`Its tail calls are fused: ${runsOf(fusion2)}.`] : [],
    ...gain2.kernel && isTimed ? [
      `Timed armed, on the ${counted(gain2.packets, "packet")} it was made for, on Linux ${code(gain2.kernel.release)}.`
    ] : [],
    ...gain2.reason ? [`The gain is not measured: ${prose(gain2.reason)}.`] : [],
    ...unmeasured.map(({ name, reason: reason2 }) => `The gain of ${code(name)} is not measured: ${prose(reason2 ?? "")}.`),
    ...maps.filter(({ cover }) => cover === "unused").map(({ name, reason: reason2 }) => `The dump of ${code(name)} is unused: ${prose(reason2 ?? "")}.`),
    ...warnings.map(prose)
  ];
}

// src/summary/verdict.ts
function headline(review2) {
  return `### ${reviewVerdict(review2, growthClause(review2.check))}`;
}
function growthClause(check) {
  const [worst, ...others] = notableGrowth(check);
  if (!worst) return "";
  const { program, load: load2, before, after } = worst;
  const more = others.length > 0 ? `, and by over ${NOTABLE_PERCENT}% for ${counted(others.length, "other program")}` : "";
  return `verifier work grew by ${percentage(after - before, before)} for ${programLabel(check, program)} on ${code(load2.kernel)}${more}`;
}
function reviewVerdict({ check, isEnforced }, growth = "") {
  const programs = programsOf(check.objects);
  const undecided = saidOf(programs.filter(isUndecided).length, "is undecided", "are undecided");
  const failures = check.findings.filter(isBlocking);
  const programsWith = (isMeant) => programCount(failures.filter(isMeant));
  const accepted = programCount(check.findings.filter(isAcceptedGrowth));
  const acceptance2 = accepted > 0 ? `growth accepted for ${counted(accepted, "program")}` : "";
  const unloaded = programsWith(({ kind, rodata: rodata2 }) => !rodata2 && ["refused", "unloadable"].includes(kind));
  const switchedOff = programsWith((finding2) => Boolean(finding2.rodata) && !isTimeout(finding2));
  const onlyLacksCoverage = ({ object: object2, program }) => {
    const { budgets = [] } = programs.find((each) => each.object === object2 && each.name === program) ?? {};
    const broken = budgets.filter(isFailing);
    return broken.length > 0 && broken.every(isMinimum);
  };
  const overBudget = programsWith((finding2) => finding2.kind === "over-budget" && !onlyLacksCoverage(finding2));
  const underMinimum = programsWith((finding2) => finding2.kind === "over-budget" && onlyLacksCoverage(finding2));
  const overLimit = programsWith(({ kind }) => kind === "over-limit");
  if (failures.length > 0) {
    const faults = [
      saidOf(unloaded, "does not load", "do not load"),
      saidOf(switchedOff, "is refused behind a .rodata switch", "are refused behind .rodata switches"),
      saidOf(overLimit, "is over the verifier's limit", "are over the verifier's limit"),
      saidOf(overBudget, "is over budget", "are over budget"),
      saidOf(underMinimum, "is under the minimum coverage", "are under the minimum coverage"),
      undecided
    ];
    const text2 = faults.filter(Boolean).join(", ") || "the budgets cannot be judged";
    return clauses(isEnforced ? `\u274C bpftrim: ${text2}` : `\u26A0\uFE0F bpftrim: ${text2} (the gate is off)`, acceptance2, growth);
  }
  const { unjudged, rodata } = check.gaps;
  const unverified = check.gaps.unverified - programs.filter(({ kernels }) => kernels.some((load2) => load2.undecided)).length;
  const loads = programs.every(({ kernels }) => kernels.length > 0 && kernels.every(({ loaded }) => loaded));
  const merits = [
    loads && rodata === 0 ? "every program loads" : "",
    unjudged === 0 && accepted === 0 && programs.some(({ budgets }) => budgets.length > 0) ? "within budget" : ""
  ];
  const warnings = check.findings.filter(({ level, kind }) => level === "warning" && kind !== "no-base").length;
  const caveat = warnings > 0 ? `, with ${counted(warnings, "warning")}` : "";
  const gaps = [
    unverified > 0 ? `no verifier saw ${counted(unverified, "program")}` : "",
    rodata > 0 ? `code behind .rodata switches did not pass in ${counted(rodata, "program")}` : "",
    unjudged > 0 ? `a budget was not judged for ${counted(unjudged, "program")}` : ""
  ];
  const passed = `${merits.filter(Boolean).join(", ") || "passed"}${caveat}`;
  if (undecided) return `\u26A0\uFE0F bpftrim: ${clauses(undecided + caveat, acceptance2, growth, ...gaps)}`;
  return `${growth ? "\u26A0\uFE0F" : "\u2705"} bpftrim: ${clauses(growth, passed, acceptance2, ...gaps)}`;
}
function clauses(...parts) {
  return parts.filter(Boolean).join("; ");
}
function saidOf(programs, singular, plural) {
  return programs > 0 ? `${counted(programs, "program")} ${programs === 1 ? singular : plural}` : "";
}

// src/summary/review.ts
var CHEAPER_LINES = 10;
function reviewPage(review2, origin, maxBytes) {
  const { check, optimize } = review2;
  const rows = allRowsOf(review2);
  const failures = mostTelling(check.findings.filter(isBlocking));
  const warnings = check.findings.filter(({ level }) => level === "warning");
  const open = [...failures, ...warnings.filter(qualifiesVerdict)].slice(0, OPEN_FINDINGS);
  const later = [...failures, ...warnings].filter((finding2) => !open.includes(finding2));
  const laterTitle = failures.length > OPEN_FINDINGS ? counted(later.length, "more finding") : `\u26A0\uFE0F ${counted(later.length, "warning")}`;
  const accepted = findingItems(review2, origin, check.findings.filter(isAcceptedGrowth));
  const isUntimed = optimize && runsOf2(review2).length === 0;
  return page(
    [
      [() => headline(review2)],
      [(room) => list(findingItems(review2, origin, open), room), 3],
      [() => labelHint(review2, origin)],
      [(room) => accepted.length > 0 ? blocks(acceptance(review2), list(accepted, room)) : "", 2],
      [() => overview(review2)],
      [() => baselineNote(review2.baseline)],
      [(room) => reviewTable(review2, rows, room), 8],
      [(room) => runsTable(review2, room), 3],
      [(room) => isUntimed ? folded("Time and calls with optimizing", speedTable(optimize, room)) : "", 1],
      [(room) => explanationSection(check, room), 4],
      [(room) => adviceSection(check, cheaperLines(rows).slice(0, CHEAPER_LINES), room), 1],
      [(room) => fusionSection(review2.fusions, room), 3],
      [(room) => specializationSection(review2.specializations, room), 3],
      [(room) => folded(laterTitle, list(findingItems(review2, origin, later), room)), 2],
      [(room) => logSection(rows, room), 2],
      [(room) => folded("Source lines that grew", growthTable(check, grownLines(rows), room)), 2],
      [(room) => coverageSection(check, room), 1],
      [() => reviewFooter(review2, origin)]
    ],
    maxBytes
  );
}

// src/summary/index.ts
var SUMMARY_BYTES = 1e3 * 1024;
var GATE_BYTES = 40 * 1024;
var DECLARED_BYTES = 20 * 1024;
function failureSummary(message) {
  return blocks("## bpftrim: failed", alert("CAUTION", prose(message)));
}

// src/summary/comment.ts
var MOST = { rows: 6, runs: 5, accepted: 3, warnings: 5, grownLines: 5, cheaperLines: 3, logs: 1 };
function commentMarker(key) {
  return `<!-- bpftrim-comment 1 ${key} -->`;
}
function commentPage(review2, origin, maxBytes) {
  const { check } = review2;
  const elsewhere = origin.isGitLab ? "`summary.md`" : "the job summary";
  const few = (items, most, noun, render) => blocks(
    render(items.slice(0, most)),
    items.length > most ? `\u2026and ${counted(items.length - most, `more ${noun}`)} in ${elsewhere}.` : ""
  );
  const findingList = (findings2, most, noun, room) => few(findings2, most, noun, (shown) => list(findingItems(review2, origin, shown), room));
  const rows = rowsOf(review2);
  const rank = new Map(rows.map((row, at) => [programKey(row), at]));
  const rankOf = (finding2) => rank.get(programKey(finding2)) ?? -1;
  const findings = [...check.findings].sort((a, b) => rankOf(a) - rankOf(b));
  const failures = mostTelling(findings.filter(isBlocking));
  const accepted = mostTelling(findings.filter(isAcceptedGrowth));
  const warnings = mostTelling(newWarnings(review2, rows));
  const caveats = warnings.filter(qualifiesVerdict).slice(0, Math.max(0, OPEN_FINDINGS - failures.length));
  const later = warnings.filter((warning) => !caveats.includes(warning));
  const explanations = newExplanations(check, rows);
  const refused = rows.filter(({ findings: findings2 }) => findings2.some((each) => isRefusal(each) && !isKnown(each)));
  const explanationList = (room) => few(
    explanations,
    OPEN_EXPLANATIONS,
    "explanation",
    (shown) => list(
      shown.map((each) => explanationItem(check, each)),
      room
    )
  );
  const growth = (room) => few(grownLines(rows), MOST.grownLines, "line", (shown) => growthTable(check, shown, room));
  const omitted = omissions(review2, rows, warnings);
  return page(
    [
      [() => headline(review2)],
      [(room) => findingList([...failures, ...caveats], OPEN_FINDINGS, "failure", room), 4],
      [() => labelHint(review2, origin)],
      [
        (room) => accepted[0] ? blocks(acceptance(review2), findingList(accepted, MOST.accepted, "finding", room)) : "",
        2
      ],
      [() => overview(review2)],
      [() => baselineNote(review2.baseline)],
      [(room) => few(rows, MOST.rows, "program", (shown) => reviewTable(review2, shown, room)), 6],
      [(room) => few(newRuns(review2, rows), MOST.runs, "run", (shown) => runsTable(review2, room, shown)), 2],
      [explanationList, 4],
      [(room) => adviceSection(check, cheaperLines(rows).slice(0, MOST.cheaperLines), room), 1],
      [(room) => fusionSection(review2.fusions, room), 2],
      [(room) => specializationSection(review2.specializations, room), 2],
      [
        (room) => folded(`\u26A0\uFE0F ${counted(later.length, "warning")}`, findingList(later, MOST.warnings, "warning", room)),
        1
      ],
      [(room) => logSection(refused.slice(0, MOST.logs), room), 1],
      [(room) => folded("Source lines that grew", growth(room)), 1],
      [() => omitted && `Only in ${elsewhere}: ${omitted}.`],
      [() => reviewFooter(review2, origin)]
    ],
    maxBytes
  );
}
function newWarnings({ check, baseline: baseline2 }, rows) {
  const listed = new Set(rows.map(programKey));
  const isOpen = (finding2) => baseline2?.inPlaceOf !== void 0 && isRefusal(finding2) && !listed.has(programKey(finding2));
  const general = check.findings.filter((finding2) => !finding2.program || isOpen(finding2));
  return [...general, ...rows.flatMap(({ findings }) => findings)].filter(
    (finding2) => finding2.level === "warning" && !isKnown(finding2)
  );
}
function newRuns(review2, rows) {
  const runs = runsOf2(review2);
  const isOfRow = (run) => rows.some(({ object: object2, name }) => object2 === run.object && name === run.name);
  return [...runs.filter(hasChanged), ...runs.filter((run) => !hasChanged(run) && isOfRow(run))];
}
function omissions(review2, rows, shown) {
  const warnings = review2.check.findings.filter(({ level }) => level === "warning");
  const refusals = warnings.filter((warning) => isRefusal(warning) && isKnown(warning));
  const alike = allRowsOf(review2).length - rows.length;
  const others = warnings.length - refusals.length - shown.length;
  const counts = [
    alike > 0 && `${counted(alike, "changed program")} with the same figures as before`,
    refusals.length > 0 && `${counted(programCount(refusals), "program")} with a refusal that the base has too`,
    others > 0 && `${counted(others, "warning")} that the base has too, or about unchanged programs`
  ];
  return counts.filter(Boolean).join("; ");
}

// src/gitlab/notes.ts
var import_promises2 = require("node:timers/promises");
var TRIES = 3;
var TIMEOUT_SECONDS = 60;
var LONGEST_WAIT_SECONDS = 90;
var NEEDED_TOKEN = "BPFTRIM_NOTE_TOKEN must be a valid token with the scope api, of a Reporter of this project";
var account = object({ id: number() });
var note = object({ id: number(), body: nullable(string()), author: nullable(account) });
var Outage = class extends Error {
  constructor(message, waitSeconds = 1) {
    super(message);
    this.waitSeconds = waitSeconds;
  }
  waitSeconds;
};
async function putNote(pipeline, markdown, mayCreate) {
  const body = `${commentMarker(pipeline.key)}
${markdown.replace(/^\//gm, " /")}`;
  for (let tries = 1; ; tries++) {
    try {
      return await tryNote(pipeline, body, mayCreate);
    } catch (error) {
      if (!(error instanceof Outage) || tries === TRIES || error.waitSeconds > LONGEST_WAIT_SECONDS) throw error;
      await (0, import_promises2.setTimeout)(error.waitSeconds * 1e3);
    }
  }
}
async function tryNote(pipeline, body, mayCreate) {
  const { mergeRequest } = pipeline;
  const [oldest, ...others] = await ownNotes(pipeline);
  const { sha } = await read(object({ sha: nullable(string()) }), await request(pipeline, "GET", mergeRequest));
  if (sha !== pipeline.commit) return "The merge request has a later commit, whose pipeline will write the note.";
  for (const { id } of others) await request(pipeline, "DELETE", `${mergeRequest}/notes/${id}`);
  if (oldest) {
    if (oldest.body !== body) await request(pipeline, "PUT", `${mergeRequest}/notes/${oldest.id}`, { body });
    return "The note is up to date.";
  }
  if (!mayCreate) return "There is no note to update.";
  await request(pipeline, "POST", `${mergeRequest}/notes`, { body });
  return "The note is written.";
}
async function ownNotes(pipeline) {
  const self = await read(account, await request(pipeline, "GET", "user"));
  const marker = commentMarker(pipeline.key);
  const own = [];
  for (let page2 = 1; page2 > 0; ) {
    const query = `order_by=created_at&sort=asc&per_page=100&page=${page2}`;
    const response = await request(pipeline, "GET", `${pipeline.mergeRequest}/notes?${query}`);
    const notes = await read(array(note), response);
    own.push(...notes.filter(({ author, body }) => author?.id === self.id && body?.startsWith(marker)));
    page2 = Number(response.headers.get("x-next-page"));
  }
  return own;
}
async function request({ apiUrl, token }, method, route, json) {
  if (!/^[!-~]+$/.test(token)) throw new Error(NEEDED_TOKEN);
  const response = await fetch(`${apiUrl}/${route}`, {
    method,
    headers: { authorization: `Bearer ${token}`, ...json && { "content-type": "application/json" } },
    body: json && JSON.stringify(json),
    // A redirect could turn a write into a read that succeeds.
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1e3)
  }).catch((error) => {
    throw new Outage(`${method} ${route} got no answer: ${messageOf(error.cause ?? error)}`);
  });
  const { ok, status, headers } = response;
  if (ok) return response;
  const problem = `GitLab answers ${method} ${route} with HTTP ${status}`;
  if (status === 429 || status >= 500) throw new Outage(problem, Number(headers.get("retry-after") ?? 1) || 0);
  throw new Error([401, 403, 404].includes(status) ? `${problem}. ${NEEDED_TOKEN}` : problem);
}
async function read(schema, response) {
  const result = safeParse(schema, await response.json().catch(() => void 0));
  if (!result.success) throw new Outage(`the answer from ${response.url} is not that of GitLab's API`);
  return result.output;
}

// src/gitlab/pipeline.ts
var import_node_fs2 = __toESM(require("node:fs"), 1);
var import_node_path7 = __toESM(require("node:path"), 1);

// src/workflow/event.ts
var commitId = pipe(string(), regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/));
var repository = object({ default_branch: string(), clone_url: string() });
var commit = object({ sha: commitId });
var eventSchema = variant("name", [
  object({
    name: picklist(["pull_request", "pull_request_target"]),
    repository,
    pull_request: object({
      number: number(),
      head: commit,
      base: object({ sha: commitId, ref: optional(string()) }),
      merged: nullish(boolean()),
      labels: optional(array(object({ name: string() })), [])
    })
  }),
  object({ name: literal("merge_group"), repository, merge_group: object({ base_sha: commitId }) }),
  object({
    name: picklist(["push", "schedule", "workflow_dispatch"]),
    repository,
    /** Where the branch was before a push. Zeros if it is new. */
    before: optional(commitId)
  }),
  object({
    name: literal("workflow_run"),
    workflow_run: object({
      id: number(),
      event: string(),
      head_sha: commitId,
      head_branch: nullable(string()),
      head_repository: nullable(object({ full_name: string(), owner: object({ login: string() }) }))
    })
  })
]);

// src/workflow/job.ts
var jobKey = pipe(string(), regex(/^[a-z0-9][a-z0-9-]{0,79}$/));

// src/model/rewrite-file.ts
var import_node_fs = __toESM(require("node:fs"), 1);
var import_node_path6 = __toESM(require("node:path"), 1);
var assemblyDiff = object({ object: string(), group: string(), lines: array(string()) });
function readAssemblyDiffs(file, report) {
  const groups = import_node_fs.default.readFileSync(file, "utf8").split(/^group /m).slice(1).map(parseGroup).filter(({ isSpare, lines }) => !isSpare && lines.length > 0);
  return report.objects.filter(({ programs }) => programs.some(isChanged)).flatMap(
    ({ input, output }) => groups.filter(({ object: object2 }) => output.endsWith(`/${object2}`)).filter(({ place: place2 }) => place2 !== void 0 && import_node_path6.default.resolve(import_node_path6.default.dirname(file), place2) === import_node_path6.default.resolve(input)).map(({ group, lines }) => ({ object: input, group, lines }))
  );
}
function parseGroup(text2) {
  const [group = "", ...rest] = text2.split("\n").map((line) => line.trim());
  const valueOf = (keyword) => rest.find((line) => line.startsWith(`${keyword} `))?.slice(keyword.length + 1);
  let current = "";
  const lines = rest.flatMap((line) => {
    const [keyword = "", name = ""] = line.split(" ");
    if (keyword === "function") current = name;
    if (keyword === "step" || keyword === "then") return [`@@ ${name} in ${line.split(" in ")[1] ?? current} @@`];
    return /^(?:[-+#]|rename|move) /.test(line) ? [line] : [];
  });
  return { object: valueOf("object") ?? "", group, lines, place: valueOf("path"), isSpare: rest.includes("spare") };
}

// src/model/review.ts
var REVIEW_HEADER = { format: "bpftrim-review", version: 1 };
var baseline = object({
  source: picklist(["saved", "objects", "built", "none"]),
  commit: optional(commitId),
  /** The real base, where `commit` is only an ancestor of it. */
  inPlaceOf: optional(commitId),
  /** Why a build of the base gave none. */
  problem: optional(string())
});
var latency = object({ ...timing.entries, object: string(), cause: picklist(["change", "optimization"]) });
var header2 = {
  format: literal(REVIEW_HEADER.format),
  version: literal(REVIEW_HEADER.version),
  key: jobKey,
  /** The one that the run says it was for. */
  pullRequest: optional(number())
};
var failure = object({ ...header2, error: string() });
var review = object({
  ...header2,
  label: string(),
  /** Whether a finding can fail the step. */
  isEnforced: boolean(),
  /** Whether it deserves a new comment. An earlier one is updated either way. */
  isWorthPosting: boolean(),
  /** Absent where there is nothing to compare, as on a push. */
  baseline: optional(baseline),
  /** The label that accepts growth, and whether the pull request has it. */
  growthLabel: optional(object({ name: string(), isSet: boolean() })),
  /** The gate has finished, and the search is still to come. */
  isSearching: optional(boolean()),
  check: checkReport,
  optimize: optional(optimizeReport),
  fusions: optional(fuseReport),
  specializations: optional(specializeReport),
  diffs: array(assemblyDiff),
  latency: array(latency)
});

// src/gitlab/pipeline.ts
var RESULTS = "bpftrim-out";
var NO_BASELINE = "The job bpftrim-baseline got no report from the target branch, and its log says why";
var number2 = pipe(string(), digits());
var text = optional(string(), "");
var variables = object({
  CI_API_V4_URL: pipe(string(), url()),
  CI_MERGE_REQUEST_PROJECT_ID: number2,
  CI_MERGE_REQUEST_IID: number2,
  CI_MERGE_REQUEST_LABELS: text,
  /** Set only where the pipeline's own commit is a merge. */
  CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: optional(union([literal(""), commitId]), ""),
  CI_COMMIT_SHA: commitId,
  CI_JOB_URL: text,
  BPFTRIM_NOTE_TOKEN: text,
  BPFTRIM_NOTE_KEY: jobKey,
  BPFTRIM_GROWTH_LABEL: text
});
function readPipeline() {
  const result = safeParse(variables, process.env, { abortEarly: true });
  if (!result.success) {
    const name = getDotPath(result.issues[0]) ?? "";
    throw new Error(
      name === "BPFTRIM_NOTE_KEY" ? "the input note-key must be up to 80 lower-case letters, digits and hyphens, such as clang-19" : `the variable ${name} is not as GitLab sets it in a merge request's pipeline`
    );
  }
  const env = result.output;
  const label = env.BPFTRIM_GROWTH_LABEL;
  return {
    apiUrl: env.CI_API_V4_URL,
    mergeRequest: `projects/${env.CI_MERGE_REQUEST_PROJECT_ID}/merge_requests/${env.CI_MERGE_REQUEST_IID}`,
    commit: env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || env.CI_COMMIT_SHA,
    jobUrl: env.CI_JOB_URL,
    token: env.BPFTRIM_NOTE_TOKEN.trim(),
    key: env.BPFTRIM_NOTE_KEY,
    growthLabel: label && label !== "none" ? { name: label, isSet: env.CI_MERGE_REQUEST_LABELS.split(",").includes(label) } : void 0
  };
}
async function readReview({ key, growthLabel }, isSearching) {
  const reportOf = async (command) => {
    const file = import_node_path7.default.join(RESULTS, `${command}.json`);
    return import_node_fs2.default.existsSync(file) && (command === "check" || !isSearching) ? readReport(command, file) : void 0;
  };
  const check = await reportOf("check");
  if (!check) return void 0;
  const optimize = await reportOf("optimize");
  return {
    ...REVIEW_HEADER,
    key,
    label: key,
    isEnforced: true,
    isWorthPosting: true,
    isSearching,
    baseline: check.base ? { source: "saved" } : { source: "none", problem: NO_BASELINE },
    growthLabel,
    check,
    optimize,
    fusions: await reportOf("fuse"),
    specializations: await reportOf("specialize"),
    diffs: optimize ? readAssemblyDiffs(import_node_path7.default.join(RESULTS, "bpftrim.rewrites"), optimize) : [],
    latency: []
  };
}

// src/gitlab/index.ts
var PAGE_BYTES = 9e5;
var NO_TOKEN = "No note is written, since a job's own token may only read notes. Set the variable BPFTRIM_NOTE_TOKEN to a token with the scope api.";
async function main() {
  const pipeline = readPipeline();
  const post = async (markdown, mayCreate) => {
    console.log(pipeline.token ? await putNote(pipeline, markdown, mayCreate) : NO_TOKEN);
  };
  const review2 = await readReview(pipeline, process.argv.includes("--searching")).catch(async (error) => {
    await post(failureSummary(messageOf(error)), false);
    throw error;
  });
  if (!review2) return post(failureSummary("The job bpftrim-check ended without a report. Its log says why."), false);
  const origin = { commit: pipeline.commit, runUrl: pipeline.jobUrl, isGitLab: true };
  import_node_fs3.default.writeFileSync(import_node_path8.default.join(RESULTS, "summary.md"), `${reviewPage(review2, origin, PAGE_BYTES)}
`);
  const assembly = assemblyPage(review2);
  if (assembly) import_node_fs3.default.writeFileSync(import_node_path8.default.join(RESULTS, ASSEMBLY_FILE), assembly);
  await post(commentPage(review2, origin, PAGE_BYTES), true);
}
main().catch((error) => {
  console.error(`The note was not written: ${printable(messageOf(error))}.`);
  process.exitCode = 1;
});

/*
== valibot 1.6.0 ==

MIT License

Copyright (c) Fabian Hiller

Permission is hereby granted, free of charge, to any person obtaining a copy of this software and associated documentation files (the "Software"), to deal in the Software without restriction, including without limitation the rights to use, copy, modify, merge, publish, distribute, sublicense, and/or sell copies of the Software, and to permit persons to whom the Software is furnished to do so, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all copies or substantial portions of the Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM, OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE.
*/
