import {expect, test} from "vitest";
import {value} from "shared";

test("the workspace is the sub-agent's own", () => expect(value).toBe("own"));
