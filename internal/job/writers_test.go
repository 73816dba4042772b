package job_test

import (
	"go/ast"
	"go/types"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const packagePrefix = "terraform.local/terraform-provider-beam/internal/"

// isInRecord reports whether expression is a field of a job.Record, or a part of one.
func isInRecord(info *types.Info, expression ast.Expr) bool {
	var parent ast.Expr
	switch expression := expression.(type) {
	case *ast.SelectorExpr:
		parent = expression.X
	case *ast.IndexExpr:
		parent = expression.X
	case *ast.StarExpr:
		parent = expression.X
	default:
		return false
	}
	parentType := info.TypeOf(parent)
	return parentType != nil && strings.TrimPrefix(parentType.String(), "*") == packagePrefix+"job.Record" || isInRecord(info, parent)
}

func TestRecord_IsAssignedOnlyInPackageJob(t *testing.T) {
	var patterns []string
	for _, name := range []string{"lifecycle", "backend/...", "namedjob", "resources", "actions", "datasources"} {
		patterns = append(patterns, packagePrefix+name)
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax}, patterns...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("loading the packages:", err)
	}
	readCount := 0
	for _, pkg := range loaded {
		for _, file := range pkg.Syntax {
			for node := range ast.Preorder(file) {
				var targets []ast.Expr
				switch node := node.(type) {
				case *ast.AssignStmt:
					targets = node.Lhs
				case *ast.UnaryExpr:
					if node.Op.String() == "&" {
						targets = []ast.Expr{node.X}
					}
				case *ast.SelectorExpr:
					if isInRecord(pkg.TypesInfo, node) {
						readCount++
					}
				}
				for _, target := range targets {
					if isInRecord(pkg.TypesInfo, target) {
						t.Errorf("%s writes %s. Add a transition to package job", pkg.Fset.Position(target.Pos()), types.ExprString(target))
					}
				}
			}
		}
	}
	if readCount == 0 {
		t.Error("no use of a job.Record was found, so the check is ineffective")
	}
}
