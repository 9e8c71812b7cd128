package install_test

import (
	"fmt"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gcustom"
	"github.com/onsi/gomega/types"
	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"spillway/test/support/tools"
)

// verdict is what Flux and Helm, through kstatus, and Argo CD make of an object.
type verdict struct {
	Kstatus status.Status
	ArgoCD  string
}

var (
	healthy     = verdict{status.CurrentStatus, "Healthy"}
	progressing = verdict{status.InProgressStatus, "Progressing"}
	failed      = verdict{status.FailedStatus, "Degraded"}
)

var healthScript = tools.Root("examples", "gitops", "argocd", "health", "health.lua")

func beJudged(allowed ...verdict) types.GomegaMatcher {
	return gcustom.MakeMatcher(func(object *unstructured.Unstructured) (bool, error) {
		result, err := status.Compute(object)
		if err != nil {
			return false, err
		}
		health, _, err := argoHealth(object)
		if err != nil {
			return false, err
		}
		return BeElementOf(allowed).Match(verdict{result.Status, health})
	}).WithTemplate("Expected {{.Actual.GetKind}} {{.Actual.GetName}} {{.To}} be judged {{.Data}}. Its status:\n{{.Actual.Object.status}}", allowed)
}

// argoHealth runs the script as Argo CD does by default, without Lua's string library.
func argoHealth(object *unstructured.Unstructured) (health, message string, err error) {
	vm := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer vm.Close()
	lua.OpenBase(vm)
	vm.SetGlobal("obj", toLua(vm, object.Object))
	if err := vm.DoFile(healthScript); err != nil {
		return "", "", err
	}
	result, ok := vm.Get(-1).(*lua.LTable)
	if !ok {
		return "", "", fmt.Errorf("the script returned %s", vm.Get(-1))
	}
	return result.RawGetString("status").String(), result.RawGetString("message").String(), nil
}

func toLua(vm *lua.LState, value any) lua.LValue {
	switch value := value.(type) {
	case string:
		return lua.LString(value)
	case bool:
		return lua.LBool(value)
	case int64:
		return lua.LNumber(value)
	case []any:
		table := vm.NewTable()
		for _, item := range value {
			table.Append(toLua(vm, item))
		}
		return table
	case map[string]any:
		table := vm.NewTable()
		for key, item := range value {
			table.RawSetString(key, toLua(vm, item))
		}
		return table
	}
	return lua.LNil
}

func haveCondition(name, value string) types.GomegaMatcher {
	return HaveField("Object", HaveKeyWithValue("status", HaveKeyWithValue("conditions",
		ContainElement(And(HaveKeyWithValue("type", name), HaveKeyWithValue("status", value))))))
}

func haveReadyReplicas(count int64) types.GomegaMatcher {
	return HaveField("Object", HaveKeyWithValue("status", HaveKeyWithValue("readyReplicas", count)))
}
