# Clients that we did not write, run against the simulator.

PEER_TOOLS := $(TERRAFORM) $(call conda,terraform-provider-google) $(call conda,google-cloud-sdk)

.PHONY: peers
peers: $(PEER_TOOLS) $(TOFU)
	TF_ACC_TERRAFORM_PATH='$(TERRAFORM)' go test -tags peers -count 1 -timeout 15m ./test/peers
	TF_ACC_TERRAFORM_PATH='$(TOFU)' go test -tags peers -count 1 -timeout 15m ./test/peers -run 'MoveToBeamProvider|Imported'
