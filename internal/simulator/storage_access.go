package simulator

import (
	"cmp"
	"net/http"
	"strconv"
)

// StorageAccess is the set of Cloud Storage permissions that API calls have. Reads are always allowed.
type StorageAccess int

// The access levels.
const (
	StorageFullAccess StorageAccess = iota
	StorageCreateOnly               // no overwrite and no delete, as with roles/dataflow.admin
	StorageReadOnly                 // every write gives HTTP 403
)

// SetStorageAccess sets the permissions of later Cloud Storage calls. It does not affect PutObject or DeleteObject.
func (s *Simulator) SetStorageAccess(access StorageAccess) {
	s.objects.mu.Lock()
	defer s.objects.mu.Unlock()
	s.objects.access = access
}

func (o *objectStore) getAccess() StorageAccess {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.access
}

// checkWrite enforces the access level and the ifGenerationMatch value of an upload.
func (o *objectStore) checkWrite(name objectName, generationMatch string) error {
	access, current := o.getAccess(), o.get(name)
	if access == StorageReadOnly {
		return newStoragePermissionError("create", name)
	}
	var overwriteErr error
	if access == StorageCreateOnly && current != nil {
		overwriteErr = newStoragePermissionError("delete", name)
	}
	if o.permissionBeforePrecondition {
		return cmp.Or(overwriteErr, checkGeneration(generationMatch, current))
	}
	return cmp.Or(checkGeneration(generationMatch, current), overwriteErr)
}

// checkGeneration enforces an ifGenerationMatch value, in which 0 means that the object must not exist.
func checkGeneration(generationMatch string, current *object) error {
	var generation int64
	if current != nil {
		generation = current.metadata.Generation
	}
	if !matchesFilter(generationMatch, strconv.FormatInt(generation, 10)) {
		err := newHTTPError(http.StatusPreconditionFailed, "At least one of the pre-conditions you specified did not hold.")
		err.Errors = []map[string]string{{"domain": "global", "reason": "conditionNotMet", "message": err.Message}}
		return err
	}
	return nil
}

func newStoragePermissionError(permission string, name objectName) error {
	return newHTTPError(http.StatusForbidden, "The caller does not have storage.objects.%s access to the Google Cloud Storage object %s.",
		permission, name.url())
}
