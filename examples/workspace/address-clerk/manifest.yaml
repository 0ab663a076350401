name: address-clerk
version: 0.1.0
contract_version: '1.0'
evolvable_layers: [prompts, skills, memory]
